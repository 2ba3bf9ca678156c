// Finds the objects in users' files, and the Kustomize overlays that change them.
import { InputError } from '../generate/errors.ts';
import { filesUnder } from '../generate/input-files.ts';
import { mayHoldObjects, type InputFile } from './import/input-file.ts';
import { patchedAmong } from './import/kustomize/build.ts';
import type { Overlay } from './import/kustomize/overlay.ts';
import { isKustomization, readOverlays } from './import/kustomize/read.ts';
import { repositoryOf, Workspace } from './import/workspace.ts';
import { lineOn, type Findings, type Found } from './manifests.ts';

export interface Input {
  /** What a file of patches holds is no object, so such a file has none. */
  files: InputFile[];
  overlays: Overlay[];
  /** The objects in the rest of the repository, if that was searched. */
  elsewhere: Found[];
}

export interface InputOptions {
  command: string;
  /** Also looks in the rest of each path's git repository. */
  searchesRepository?: boolean;
}

/** A file that cannot be read is a fault, and holds up no other. */
export async function readInput(
  paths: readonly string[],
  { command, searchesRepository = false }: InputOptions,
  findings: Findings,
): Promise<Input> {
  const workspace = new Workspace(paths, command);
  const files = new Set<InputFile>();
  const candidates: string[] = [];
  for (const given of new Set(paths)) {
    const contents = await filesUnder(given, command, ['Kustomization']);
    for (const path of contents ?? [given]) {
      const isWanted = !contents || isKustomization(path);
      const file = await workspace.read(path, (text) => isWanted || mayHoldObjects(text));
      if (file instanceof InputError) findings.faults.push(file.message);
      else if (file && (!contents || mayHoldObjects(file.saved))) files.add(file);
      candidates.push(path);
    }
  }
  const around = searchesRepository ? await filesAround(paths, command) : [];
  const overlays = await readOverlays([...candidates, ...around], workspace);
  const patchFiles = new Set(overlays.flatMap(({ patches }) => patches.map(({ file }) => file)));
  const others = (await notGiven(around, workspace)).filter((file) => !patchFiles.has(file));
  return {
    elsewhere: others.flatMap(({ found }) => found),
    files: Array.from(files, (file) => (patchFiles.has(file) ? { ...file, found: [] } : file)),
    overlays,
  };
}

async function filesAround(paths: readonly string[], command: string): Promise<string[]> {
  const repositories = new Set(paths.flatMap((path) => repositoryOf(path) ?? []));
  const all = Array.from(repositories, (each) => filesUnder(each, command, ['Kustomization']));
  return (await Promise.all(all)).flatMap((each) => each ?? []);
}

async function notGiven(paths: string[], workspace: Workspace): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const path of paths.filter((each) => !workspace.givenAround(each))) {
    const file = await workspace.read(path, mayHoldObjects);
    if (file && !(file instanceof InputError)) files.push(file);
  }
  return files;
}

/** For a command that takes objects as they are written, and so has to tell of their patches. */
export async function readFiles(
  paths: readonly string[],
  command: string,
  findings: Findings,
): Promise<InputFile[]> {
  const { files, overlays } = await readInput(paths, { command }, findings);
  for (const [found, { place }] of patchedAmong(overlays)) {
    const message = `taken without the patch at ${place}. For that: kubectl kustomize OVERLAY | outrigger ${command} -`;
    findings.notes.push(lineOn(found, { path: [], message }));
  }
  return files;
}
