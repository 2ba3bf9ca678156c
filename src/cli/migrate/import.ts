import { stringify } from 'yaml';
import { joinTexts } from '../../tools/convert/manifest-text.ts';
import { InputError } from '../../tools/generate/errors.ts';
import { kubectlSchema } from '../../tools/generate/yaml/scalars.ts';
import { UserCluster } from '../../tools/migrate/cluster.ts';
import { readInput } from '../../tools/migrate/files.ts';
import { crossingsIn } from '../../tools/migrate/grants/crossings.ts';
import { grantsFor } from '../../tools/migrate/grants/needs.ts';
import { grantsText } from '../../tools/migrate/grants/text.ts';
import { importFiles, type Imported, asSaved } from '../../tools/migrate/import/index.ts';
import { KeepList } from '../../tools/migrate/import/keep.ts';
import { asBuilt } from '../../tools/migrate/import/kustomize/as-built.ts';
import { importObjects, oursAmong, type Fates } from '../../tools/migrate/import/objects.ts';
import { tallyOf, type Tally } from '../../tools/migrate/import/tally.ts';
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
  const run = options.grants ? printGrants : options.fromCluster ? fromCluster : fromFiles;
  const counts = await run(paths, { ...options, kept: new KeepList(options.keep) }, findings);
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  if (total + findings.faults.length === 0 && !options.grants)
    findings.notes.push('found nothing to import');
  report(findings);
  console.error(tallyLine(counts, options.grants ? 'can be imported' : 'imported'));
  if (findings.faults.length === 0) return;
  if (options.grants) console.error('The grants are not complete. Fix the errors above first.');
  process.exitCode = 1;
}

type Options = ImportOptions & { kept: KeepList };
type Counts = Tally & { unreadable: number };

function tallyLine({ unreadable, ...tally }: Counts, imported: string): string {
  const total = Object.values(tally).reduce((sum, count) => sum + count);
  const counts = [
    `${tally.imported} ${imported}`,
    ...(tally.importedBefore > 0 ? [`${tally.importedBefore} imported before`] : []),
    ...(tally.leftOut > 0 ? [`${tally.leftOut} made by others`] : []),
    `${tally.kept} kept with ESO`,
    `${tally.refused} refused`,
  ];
  const files = ` ${unreadable} ${unreadable === 1 ? 'file' : 'files'} could not be read.`;
  return `Of ${total} ${total === 1 ? 'object' : 'objects'}, ${counts.join(', ')}.${unreadable > 0 ? files : ''}`;
}

async function printGrants(paths: string[], options: Options, findings: Findings): Promise<Counts> {
  const { kept } = options;
  const input = await readInput(paths, { command: 'import --grants', kept }, findings);
  const written = input.files.flatMap((file) => file.found);
  const found = options.fromCluster
    ? await inCluster(options, findings)
    : asBuilt(written, input.overlays, findings);
  const outcome = importObjects(found, options, findings);
  const ours = oursAmong(found, outcome.fates);
  const needs = grantsFor(ours, options.namespace || undefined, findings);
  findings.notes.push(...crossingsIn(needs));
  await print(grantsText(needs));
  return { ...tallyOf(found, outcome), unreadable: input.unreadable };
}

async function fromCluster(_: string[], options: Options, findings: Findings): Promise<Counts> {
  const found = await inCluster(options, findings);
  const outcome = importObjects(found, options, findings);
  await print(asStream(outcome.fates));
  return { ...tallyOf(found, outcome), unreadable: 0 };
}

async function fromFiles(paths: string[], options: Options, findings: Findings): Promise<Counts> {
  const { write: searchesRepository, kept } = options;
  const reading = { command: 'import', searchesRepository, readsTemplates: true, kept };
  const input = await readInput(paths, reading, findings);
  const { fates, tally, files } = importFiles(input, options, findings);
  if (options.write) await overwrite(files, findings);
  else await print(joinTexts(files.flatMap(({ texts }) => texts())));
  const removed = [...fates.values()].filter(({ theirs }) => !theirs).length;
  if (options.replace) findings.notes.push(`--replace removes ${removed} of the old objects`);
  return { ...tally, unreadable: input.unreadable };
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
