import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ensureTools, run } from '../../../src/local/tools.ts';
import { generateTemplates, values } from './grammar.ts';
import { renderBytes } from './render.ts';

const chart = `{{- $data := dict }}
{{- range $key, $value := .Values.data }}{{ $_ := set $data $key (b64dec $value) }}{{ end }}
results:
{{- range .Values.templates }}
- "={{ tpl (b64dec .) $data | b64enc }}="
{{- end }}`;

async function renderWithHelm(templates: string[]) {
  const helm = join(await ensureTools(() => undefined), 'helm');
  const folder = await mkdtemp(join(tmpdir(), 'outrigger-helm-'));
  const base64 = (value) => Buffer.from(value).toString('base64');
  const data = Object.fromEntries(Object.entries(values).map(([key, one]) => [key, base64(one)]));
  try {
    await mkdir(join(folder, 'templates'));
    await writeFile(join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: oracle\nversion: 1.0.0\n');
    await writeFile(join(folder, 'templates/results.yaml'), chart);
    await writeFile(
      join(folder, 'values.yaml'),
      JSON.stringify({ data, templates: templates.map(base64) }),
    );
    const { stdout } = await run(helm, ['template', folder], {
      env: { HOME: folder, TZ: 'UTC' },
      maxBuffer: 2 ** 28,
    });
    return [...stdout.matchAll(/^- "=(.*)="$/gm)].map(([, one]) => Buffer.from(one, 'base64'));
  } finally {
    await rm(folder, { recursive: true });
  }
}

test('1,200 generated templates give the same bytes as Helm', async () => {
  const templates = generateTemplates(1, 1200);
  expect(new Set(templates).size).toBeGreaterThan(1150);
  const expected = await renderWithHelm(templates);
  expect(expected).toHaveLength(templates.length);

  const differences = [];
  for (const [index, template] of templates.entries()) {
    const ours = await renderBytes(template, values).then(
      (bytes) => bytes.toString('latin1'),
      String,
    );
    const helm = expected[index].toString('latin1');
    if (ours !== helm) differences.push({ template, ours, helm });
  }
  expect(differences.slice(0, 3)).toEqual([]);
});
