import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { joinTexts } from '../../src/tools/convert/manifest-text.ts';
import { readInput } from '../../src/tools/migrate/files.ts';
import { grantsFor } from '../../src/tools/migrate/grants/needs.ts';
import { grantsText } from '../../src/tools/migrate/grants/text.ts';
import { importFiles, asSaved } from '../../src/tools/migrate/import/index.ts';
import { oursAmong } from '../../src/tools/migrate/import/objects.ts';

export const eso = (kind, name, spec, namespace = 'shop') => ({
  apiVersion: 'external-secrets.io/v1',
  kind,
  metadata: kind.startsWith('Cluster') ? { name } : { name, namespace },
  spec,
});

export const objectsIn = (text) =>
  parseAllDocuments(text, { version: '1.1' })
    .flatMap((each) => each.toJS() ?? [])
    .flatMap((each) => each.items ?? each);

/** A file that is not given as text or bytes is written as YAML. */
export function folderWith(files) {
  const cwd = mkdtempSync(join(process.env.OUTRIGGER_TEST_SCRATCH, 'import-'));
  for (const [name, content] of Object.entries(files)) {
    const isSaved = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), isSaved ? content : stringify(content));
  }
  return { cwd, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

/** What `outrigger import` makes of a file, without the second that the command takes to start. */
export function imported(content, options) {
  const path = join(mkdtempSync(join(process.env.OUTRIGGER_TEST_SCRATCH, 'import-')), 'in.yaml');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return importedFrom(path, options);
}

export async function importedFrom(path, options = {}) {
  const findings = { faults: [], notes: [] };
  const input = await readInput([path], { command: 'import' }, findings);
  const found = input.files.flatMap((file) => file.found);
  const { fates, files } = importFiles(input, options, findings);
  const text = joinTexts(files.flatMap(({ texts }) => texts()));
  return {
    ...findings,
    text,
    changed: files.flatMap(({ file, isChanged }) => (isChanged ? file.path : [])),
    saved: files.map(({ file, texts }) => asSaved(file, texts())),
    get objects() {
      return objectsIn(text);
    },
    get ours() {
      return this.objects.filter(({ apiVersion }) => apiVersion === 'outrigger.dev/v1');
    },
    grants: () => parse(grantsText(grantsFor(oursAmong(found, fates), undefined, findings))),
  };
}
