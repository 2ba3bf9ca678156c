import { writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { readInput } from '../../../src/tools/migrate/files.ts';
import { grantsFor } from '../../../src/tools/migrate/grants/needs.ts';
import { grantsText } from '../../../src/tools/migrate/grants/text.ts';
import { asSaved, importFiles } from '../../../src/tools/migrate/import/index.ts';
import { KeepList } from '../../../src/tools/migrate/import/keep.ts';
import { asBuilt } from '../../../src/tools/migrate/import/kustomize/as-built.ts';
import { importObjects, oursAmong } from '../../../src/tools/migrate/import/objects.ts';

/** What `outrigger import --write` does, without the second that the command takes to start. */
export async function importedIn(folder, { keep = [], replace = false } = {}) {
  const findings = { faults: [], notes: [] };
  const kept = new KeepList(keep);
  const input = await readInput(
    [folder],
    { command: 'import', readsTemplates: true, kept },
    findings,
  );
  const { files, tally } = importFiles(input, { kept, replace, write: true }, findings);
  const changed = files.filter(({ isChanged }) => isChanged);
  for (const { file, texts } of changed) writeFileSync(file.path, asSaved(file, texts()));
  return { ...findings, tally, changed: changed.map(({ file }) => file.path) };
}

/** Both steps of a move: the import, and then the one with `--replace`. */
export async function replacedIn(folder, options) {
  await importedIn(folder, options);
  return importedIn(folder, { ...options, replace: true });
}

/** The keys in Secrets Manager that `outrigger import --grants` gives each namespace. */
export async function keysGrantedIn(folder, { keep = [] } = {}) {
  const findings = { faults: [], notes: [] };
  const kept = new KeepList(keep);
  const { files, overlays } = await readInput([folder], { command: 'import', kept }, findings);
  const found = asBuilt(
    files.flatMap((file) => file.found),
    overlays,
    findings,
  );
  const ours = oursAmong(found, importObjects(found, { kept }, findings).fates);
  const { grants } = parse(grantsText(grantsFor(ours, undefined, findings)));
  const keys = grants.map(({ namespaces, secretsManager }) => [namespaces.join(), secretsManager]);
  return { ...findings, keys: Object.fromEntries(keys) };
}
