// Finds the objects in users' files, and the Kustomize overlays that change them.
import { InputError } from '../generate/errors.ts';
import { filesUnder, textOf } from '../generate/input-files.ts';
import { embeddedReaders, readersInText } from './import/embedded.ts';
import { chartOf, HelmTemplate, mayRenderObjects } from './import/helm/template.ts';
import type { KeepList } from './import/keep.ts';
import { mayHoldObjects, type InputFile } from './import/input-file.ts';
import { patchedAmong } from './import/kustomize/build.ts';
import type { Overlay } from './import/kustomize/overlay.ts';
import { isKustomization, readOverlays } from './import/kustomize/read.ts';
import { realPathOf, repositoryOf, Workspace } from './import/workspace.ts';
import { lineOn, type Findings, type Found } from './manifests.ts';

export interface Input {
  /** What a file of patches holds is no object, so such a file has none. */
  files: InputFile[];
  /** Those of Helm charts, if they were asked for. */
  templates: HelmTemplate[];
  overlays: Overlay[];
  /** The objects that cannot be moved, and those in the rest of the repository if that was searched. */
  elsewhere: Found[];
  /** How many files could not be read. */
  unreadable: number;
}

export interface InputOptions {
  command: string;
  /** Also looks in the rest of each path's git repository. */
  searchesRepository?: boolean;
  /** Takes a chart's templates, in place of asking to have them rendered. */
  readsTemplates?: boolean;
  /** Its files need not be readable. */
  kept?: KeepList;
}

/** A file that cannot be read is a fault, and holds up no other. */
export async function readInput(
  paths: readonly string[],
  { command, searchesRepository = false, readsTemplates = false, kept }: InputOptions,
  findings: Findings,
): Promise<Input> {
  const isKept = (path: string): boolean => kept?.hasFile(path) ?? false;
  const workspace = new Workspace(paths, command, isKept);
  const files = new Set<InputFile>();
  const templates = new Map<string, HelmTemplate>();
  const unreadable = new Map<string, InputError>();
  const candidates: string[] = [];
  for (const given of new Set(paths)) {
    const contents = await manifestsUnder(given, command);
    for (const path of contents ?? [given]) {
      const file =
        (readsTemplates ? await templateAt(path) : undefined) ??
        (await manifestAt(path, workspace, !contents));
      if (file instanceof HelmTemplate) templates.set(realPathOf(path), file);
      else if (file instanceof InputError) unreadable.set(path, file);
      else if (file) files.add(file);
      candidates.push(path);
    }
  }
  const faults = [...unreadable].flatMap(([path, { message }]) => (isKept(path) ? [] : message));
  findings.faults.push(...faults);
  const around = searchesRepository ? await filesAround(paths, command) : [];
  const overlays = await readOverlays([...candidates, ...around], workspace);
  const patchFiles = new Set(overlays.flatMap(({ patches }) => patches.map(({ file }) => file)));
  const others = await notGiven(around, workspace);
  const unmoved = await Promise.all(
    [...files, ...templates.values(), ...unreadable.keys(), ...others].map(unmovedIn),
  );
  const objectsOf = (file: Other): Found[] =>
    typeof file === 'string' || ('text' in file && patchFiles.has(file)) ? [] : file.found;
  findings.notes.push(...notesOnHolders([...files], [...templates.values()]));
  return {
    elsewhere: [...others.flatMap(objectsOf), ...unmoved.flat()],
    templates: [...templates.values()],
    unreadable: new Set(faults).size,
    files: Array.from(files, (file) => (patchFiles.has(file) ? { ...file, found: [] } : file)),
    overlays,
  };
}

async function manifestsUnder(path: string, command: string): Promise<string[] | undefined> {
  const all = await filesUnder(path, command, ['Kustomization', '*.tpl']);
  return all?.filter((each) => !each.endsWith('.tpl') || chartOf(each));
}

async function manifestAt(
  path: string,
  workspace: Workspace,
  isNamed: boolean,
): Promise<InputFile | InputError | undefined> {
  const isWanted = isNamed || isKustomization(path);
  const file = await workspace.read(path, (text) => isWanted || mayHoldObjects(text));
  return file instanceof InputError || isNamed || mayHoldObjects(file?.saved ?? '')
    ? file
    : undefined;
}

/** Nothing, unless it is in a chart and has actions. */
async function templateAt(path: string): Promise<HelmTemplate | InputError | undefined> {
  if (!chartOf(path)) return undefined;
  try {
    const saved = await textOf(path, { keepsBom: true });
    return mayRenderObjects(saved) ? new HelmTemplate(path, saved) : undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error;
  }
}

async function filesAround(paths: readonly string[], command: string): Promise<string[]> {
  const repositories = new Set(paths.flatMap((path) => repositoryOf(path) ?? []));
  const all = Array.from(repositories, (each) => manifestsUnder(each, command));
  return (await Promise.all(all)).flatMap((each) => each ?? []);
}

/** A path stands for a file that cannot be parsed. */
type Other = InputFile | HelmTemplate | string;

async function notGiven(paths: string[], workspace: Workspace): Promise<Other[]> {
  const files: Other[] = [];
  for (const path of paths.filter((each) => !workspace.givenAround(each))) {
    const file = (await templateAt(path)) ?? (await workspace.read(path, mayHoldObjects));
    if (file) files.push(file instanceof InputError ? path : file);
  }
  return files;
}

const embeddedOf = (file: InputFile | HelmTemplate): Found[] =>
  file instanceof HelmTemplate ? file.embedded : embeddedReaders(file);

/** An object that holds others gets a note of its own, so these are for the files that have none. */
function notesOnHolders(files: InputFile[], templates: HelmTemplate[]): string[] {
  return [...files.filter(({ found }) => found.length === 0), ...templates]
    .filter((file) => embeddedOf(file).length > 0)
    .map(({ path }) => `${path}: holds objects of ESO's, which are left alone`);
}

async function unmovedIn(file: Other): Promise<Found[]> {
  if (typeof file !== 'string') return embeddedOf(file);
  // Standard input is read only once. What is not even text holds no object.
  return file === '-' ? [] : readersInText(await textOf(file).catch(() => ''), file);
}

/** For a command that takes objects as they are written, and so has to tell of their patches. */
export async function readFiles(
  paths: readonly string[],
  command: string,
  findings: Findings,
  kept?: KeepList,
): Promise<InputFile[]> {
  const { files, overlays } = await readInput(paths, { command, kept }, findings);
  for (const [found, { place }] of patchedAmong(overlays)) {
    const message = `taken without the patch at ${place}. For that: kubectl kustomize OVERLAY | outrigger ${command} -`;
    findings.notes.push(lineOn(found, { path: [], message }));
  }
  return files;
}
