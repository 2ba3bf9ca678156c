import { stringify } from 'yaml';
import { joinTexts } from '../../tools/convert/manifest-text.ts';
import { InputError } from '../../tools/generate/errors.ts';
import { kubectlSchema } from '../../tools/generate/yaml/scalars.ts';
import { UserCluster } from '../../tools/migrate/cluster.ts';
import { readFiles, readInput } from '../../tools/migrate/files.ts';
import { grantsFor } from '../../tools/migrate/grants/needs.ts';
import { grantsText } from '../../tools/migrate/grants/text.ts';
import { importFiles, type Imported, asSaved } from '../../tools/migrate/import/index.ts';
import { importObjects, oursAmong, type Fates } from '../../tools/migrate/import/objects.ts';
import type { Findings, Found } from '../../tools/migrate/manifests.ts';
import { survey } from '../../tools/migrate/survey.ts';
import { checkSource, namespaceOf, report, type ManifestOptions } from './manifests.ts';
import { print } from '../print.ts';
import { saveAll } from '../save.ts';

export interface ImportOptions extends ManifestOptions {
  write?: true;
  replace?: true;
  grants?: true;
}

/** What can be imported is, whatever else cannot. That stays as it is, and the status is 1. */
export async function importManifests(paths: string[], options: ImportOptions): Promise<void> {
  checkSource(paths, options);
  if (options.write && paths.includes('-')) {
    throw new InputError('--write cannot change standard input.');
  }
  if (options.context !== undefined && !options.fromCluster) {
    throw new InputError('--context goes with --from-cluster.');
  }
  const findings: Findings = { faults: [], notes: [] };
  if (options.grants) {
    await printGrants(paths, options, findings);
  } else {
    const fates = await (options.fromCluster
      ? fromCluster(options, findings)
      : fromFiles(paths, options, findings));
    if (fates.size + findings.faults.length === 0) findings.notes.push('found nothing to import');
  }
  report(findings);
  if (findings.faults.length > 0) process.exitCode = 1;
}

async function printGrants(
  paths: string[],
  options: ImportOptions,
  findings: Findings,
): Promise<void> {
  const found = options.fromCluster
    ? await inCluster(options, findings)
    : (await readFiles(paths, 'import --grants', findings)).flatMap((file) => file.found);
  const ours = oursAmong(found, importObjects(found, options, findings));
  await print(grantsText(grantsFor(ours, options.namespace || undefined, findings)));
}

async function fromCluster(options: ImportOptions, findings: Findings): Promise<Fates> {
  const fates = importObjects(await inCluster(options, findings), options, findings);
  await print(asStream(fates));
  return fates;
}

async function fromFiles(
  paths: string[],
  options: ImportOptions,
  findings: Findings,
): Promise<Fates> {
  const searchesRepository = options.write;
  const input = await readInput(paths, { command: 'import', searchesRepository }, findings);
  const { fates, files } = importFiles(input, options, findings);
  if (options.write) await overwrite(files, findings);
  else await print(joinTexts(files.flatMap(({ texts }) => texts())));
  return fates;
}

async function inCluster(options: ImportOptions, findings: Findings): Promise<Found[]> {
  const cluster = await UserCluster.open(options.context);
  return survey(cluster, namespaceOf(options, cluster), findings);
}

function asStream(fates: Fates): string {
  const objects = [...fates.values()].flatMap(({ ours, theirs }) => (ours ? [ours, theirs] : []));
  // As kubectl reads YAML, so that `yes` and `0755` keep their quotes.
  const style = { schema: kubectlSchema, lineWidth: 0, aliasDuplicateObjects: false };
  return objects.map((object) => (object ? `---\n${stringify(object, style)}` : '')).join('');
}

/** All or none, since a base and its patches are right only together. */
async function overwrite(files: Imported['files'], findings: Findings): Promise<void> {
  const changed = files.filter(({ isChanged }) => isChanged);
  try {
    await saveAll(new Map(changed.map(({ file, texts }) => [file.path, asSaved(file, texts())])));
    for (const { file } of changed) findings.notes.push(`wrote ${file.path}`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    findings.faults.push(error.message);
  }
}
