import { crdKind, type Crd } from './crd.ts';
import { InputError } from './errors.ts';
import { filesUnder, labelOf, textOf } from './input-files.ts';
import { crdsInText } from './manifests.ts';

/** Each path is a file, a folder, or `-` for standard input. */
export async function crdsInFiles(paths: readonly string[]): Promise<Crd[]> {
  const crds: Crd[] = [];
  for (const path of new Set(paths)) {
    const contents = await filesUnder(path, 'generate');
    for (const file of contents ?? [path]) {
      const text = await textOf(file);
      // A folder also holds files that are no manifests, or not YAML until they are rendered.
      if (!contents || text.includes(crdKind)) crds.push(...crdsInText(labelOf(file), text));
    }
  }
  if (crds.length > 0) return crds;
  const hint = paths.includes('-') ? ' If it comes from helm template, add --include-crds.' : '';
  throw new InputError(`Found no ${crdKind} in ${paths.map(labelOf).join(', ')}.${hint}`);
}
