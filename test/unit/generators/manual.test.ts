import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { sshKey } from '../../../src/generators/ssh-key/index.ts';
import { tokenIssuers } from '../../../src/generators/tokens.ts';
import { authorize } from '../../../src/providers/grants.ts';
import { Grant } from '../../../src/shared/kit/cluster.ts';

const sections = readFileSync('docs/reference/generators.md', 'utf8').split(/^## /m);

function exampleOf(kind) {
  const section = sections.find((each) => each.startsWith(`${kind}\n`));
  const block = (language) =>
    new RegExp(`^\`{3}${language}\n([^]*?)^\`{3}$`, 'm').exec(section)?.[1];
  const objects = parseAllDocuments(block('yaml')).map((each) => each.toJS());
  return { spec: objects.find((each) => each.kind === kind).spec, grant: block('json') };
}

test.each([...tokenIssuers, sshKey])(
  "the manual's $kind has only fields that exist",
  ({ kind, schema }) => {
    const { spec } = exampleOf(kind);
    expect(schema.parse(spec)).toMatchObject(spec);
  },
);

test.each(tokenIssuers)("the manual's grant covers its $kind", ({ kind, schema, grant }) => {
  const example = exampleOf(kind);
  const cluster = { name: 'east', grants: [Grant.parse(JSON.parse(example.grant))] };
  const needs = { generators: [kind], ...grant.needs(schema.parse(example.spec)) };
  expect(() => authorize({ cluster, namespace: 'shop' }, needs)).not.toThrow();
});
