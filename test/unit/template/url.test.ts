import { readFileSync } from 'node:fs';
import { unescapeBuffer } from 'node:querystring';
import { expect, test } from '@jest/globals';
import { render } from './render.ts';

const [recipe] = /^postgres:.*/m.exec(readFileSync('docs/reference/templates.md', 'utf8'));

test("the manual's connection string gives back each byte of a password", async () => {
  const bytes = Array.from({ length: 256 }, (_, byte) => byte);
  const passwords = [...bytes.map((byte) => [byte]), bytes, '%20+ %2B'].map((it) =>
    Buffer.from(it),
  );
  for (const password of passwords) {
    const url = new URL(await render(recipe, { user: 'app', password, 'db-host': 'db' }));
    expect([url.username, url.host]).toEqual(['app', 'db:5432']);
    expect(unescapeBuffer(url.password, false)).toEqual(password);
  }
});
