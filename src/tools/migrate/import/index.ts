// Imports the objects of some files, together with the patches that are aimed at them.
import type { Converted } from '../../convert/manifest-text.ts';
import type { Input } from '../files.ts';
import { isOfLastOperator, type Findings, type Found } from '../manifests.ts';
import type { InputFile } from './input-file.ts';
import { Builds } from './kustomize/build.ts';
import { Review } from './kustomize/review.ts';
import { editsFor } from './kustomize/rewrite.ts';
import { importObjects, type Fates, type ImportOptions } from './objects.ts';
import { rewrite } from './rewrite.ts';

export interface Imported {
  fates: Fates;
  files: { file: InputFile; isChanged: boolean; texts: () => Converted[] }[];
}

/** An object stays as it is, unless every overlay would still build the same for its successor. */
export function importFiles(input: Input, options: ImportOptions, findings: Findings): Imported {
  const { fates, review } = settled(input, options, findings);
  const edits = editsFor(review.patchFates);
  const edited = new Set(Array.from(edits.files, ({ text }) => text));
  const byText = new Map([...edits.files, ...input.files].map((file) => [file.text, file]));
  const texts = new Set([...input.files, ...edits.files].map(({ text }) => text));
  const files = [...texts].flatMap((text) => byText.get(text) ?? []);
  return {
    fates,
    files: files.map((file) => ({
      file,
      isChanged:
        edited.has(file.text) ||
        file.found.some((each) => fates.has(each) && fates.get(each)?.theirs !== each.object),
      texts: () => rewrite(file, fates, edits.values),
    })),
  };
}

/** An object that stays may hold back others, with which it shares a store or a patch. */
function settled(
  { files, overlays, elsewhere: written }: Input,
  options: ImportOptions,
  findings: Findings,
): { fates: Fates; review: Review } {
  const objects = files.flatMap(({ found }) => found);
  const builds = new Builds(overlays);
  const given = new Set<Found>(objects);
  // A patch may point an object at another store.
  const built = overlays
    .flatMap((overlay) => builds.of(overlay))
    .flatMap(({ origin, object }) => (given.has(origin) ? [] : { ...origin, object }));
  const elsewhere = [...written, ...built].filter(({ object }) => isOfLastOperator(object));
  const obstacles = new Map<Found, string>();
  for (;;) {
    const trial = structuredClone(findings);
    const fates = importObjects(objects, { ...options, elsewhere, obstacles }, trial);
    const review = new Review(overlays, builds, fates, { objects, server: options.server });
    if (review.obstacles.size === 0) {
      Object.assign(findings, trial);
      return { fates, review };
    }
    for (const [found, obstacle] of review.obstacles) obstacles.set(found, obstacle);
  }
}
