// Imports the objects of some files, together with the patches that are aimed at them.
import type { Document } from 'yaml';
import { edited } from '../../convert/edit-tree.ts';
import { type Converted, isList, isManifest } from '../../convert/manifest-text.ts';
import { InputError } from '../../generate/errors.ts';
import type { YamlDocument } from '../../generate/yaml/documents.ts';
import type { Input } from '../files.ts';
import { isOfLastOperator, isWriter, type Findings, type Found, valueAt } from '../manifests.ts';
import type { InputFile } from './input-file.ts';
import { Builds } from './kustomize/build.ts';
import { obstaclesOverCharts } from './kustomize/charts.ts';
import { Review } from './kustomize/review.ts';
import { editsFor } from './kustomize/rewrite.ts';
import {
  importObjects,
  type Fates,
  type ImportOptions,
  type Fate,
  type Outcome,
} from './objects.ts';
import { tallyOf, type Tally } from './tally.ts';
import { variablesIn } from './variables.ts';

type Saved = Pick<InputFile, 'path' | 'saved'>;

export interface Imported {
  fates: Fates;
  tally: Tally;
  files: { file: Saved; isChanged: boolean; texts: () => Converted[] }[];
}

/** An object stays as it is, unless every overlay would still build the same for its successor. */
export function importFiles(
  input: Input,
  options: ImportOptions & { write?: boolean },
  findings: Findings,
): Imported {
  const { outcome, review, objects } = settled(input, options, findings);
  // The object that was meant would be rewritten.
  const [mistyped] =
    (options.write && options.kept?.unmatched([...objects, ...input.elsewhere])) || [];
  if (mistyped) throw new InputError(`${mistyped}. Nothing was written.`);
  const { fates } = outcome;
  if (options.write) refuseReplacingAtOnce(fates);
  const edits = editsFor(review.patchFates);
  const edited = new Set(Array.from(edits.files, ({ text }) => text));
  const byText = new Map([...edits.files, ...input.files].map((file) => [file.text, file]));
  const texts = new Set([...input.files, ...edits.files].map(({ text }) => text));
  const files = [...texts].flatMap((text) => byText.get(text) ?? []);
  const templates = input.templates.map((file) => {
    const text = file.rewritten(fates);
    const texts = (): Converted[] =>
      text === undefined ? [] : [{ format: 'yaml', text: text.replace(/\n?$/, '\n') }];
    return { file, isChanged: text !== undefined, texts };
  });
  return {
    fates,
    tally: tallyOf(objects, outcome),
    files: [
      ...files.map((file) => ({
        file,
        isChanged:
          edited.has(file.text) ||
          file.found.some((each) => fates.has(each) && fates.get(each)?.theirs !== each.object),
        texts: () => rewrite(file, fates, edits.values),
      })),
      ...templates,
    ],
  };
}

/** A GitOps tool would delete the old object before its successor has taken the target over. */
function refuseReplacingAtOnce(fates: Fates): void {
  for (const [found, { ours, theirs }] of fates) {
    if (!ours || theirs || !isWriter(found.object)) continue;
    throw new InputError(
      `${ours.kind} ${ours.metadata.name} has not been imported yet, so removing the old object would delete its data. Nothing was written. Run --write without --replace first, deploy that, and wait until the new objects are Ready.`,
    );
  }
}

/** An object that stays may hold back others, with which it shares a store or a patch. */
function settled(
  { files, templates, overlays, elsewhere: written }: Input,
  options: ImportOptions,
  findings: Findings,
): { outcome: Outcome; review: Review; objects: Found[] } {
  const objects = [...files, ...templates].flatMap<Found>(({ found }) => found);
  const builds = new Builds(overlays);
  const given = new Set(objects.filter((found) => !options.kept?.has(found)));
  // A patch may point an object at another store.
  const built = overlays
    .flatMap((overlay) => builds.of(overlay))
    .flatMap(({ origin, object }) => (given.has(origin) ? [] : { ...origin, object }));
  const elsewhere = [...written, ...built].filter(({ object }) => isOfLastOperator(object));
  const patched = builds.patched();
  const obstacles = new Map<Found, string>();
  for (;;) {
    const trial = structuredClone(findings);
    const outcome = importObjects(objects, { ...options, elsewhere, obstacles, patched }, trial);
    const { fates } = outcome;
    const review = new Review(overlays, builds, fates, { objects, server: options.server });
    const more = [
      ...review.obstacles,
      ...obstaclesOverCharts(overlays, [...files, ...templates], fates),
    ];
    if (more.length === 0) {
      Object.assign(findings, trial);
      findings.notes.push(...variablesInPatches(builds, fates));
      return { outcome, review, objects };
    }
    for (const [found, obstacle] of more) obstacles.set(found, obstacle);
  }
}

function variablesInPatches({ selected }: Builds, fates: Fates): string[] {
  return [...selected]
    .filter(([, all]) => [...all].some((found) => fates.get(found)?.ours))
    .flatMap(([{ entry, body }]) =>
      variablesIn(body).map(({ message }) => `${entry.place}: in this patch, ${message}`),
    );
}

/** A file with each object's successor before it, and its patches changed. The rest stays as it is. */
function rewrite(
  { text, found }: InputFile,
  fates: Fates,
  patches: ReadonlyMap<YamlDocument, unknown>,
): Converted[] {
  const byDocument = Map.groupBy(found, ({ document }) => document);
  const replace = (document: YamlDocument): Document[] | undefined => {
    const changes = new Map(
      (byDocument.get(document) ?? []).flatMap((each) => {
        const fate = fates.get(each);
        return fate && fate.theirs !== each.object ? [[each.path.join(), fate] as const] : [];
      }),
    );
    if (changes.size === 0 && !patches.has(document)) return undefined;
    const before = document.value();
    const patched = patches.has(document) ? patches.get(document) : before;
    const { ours, theirs } = changes.get('') ?? {
      ours: changes.size > 0 ? listWith(patched, changes, []) : patched,
    };
    const values = [ours, theirs].filter((each) => each !== undefined);
    // Argo CD and Kustomize read one value from a file of JSON.
    const asOne = text.format === 'json' && values.length > 1;
    return (asOne ? [{ apiVersion: 'v1', kind: 'List', items: values }] : values).map((after) =>
      edited(document.tree, before, after),
    );
  };
  return text.rewritten(replace);
}

/** Successors take the places, and so the comments, of the originals, which move to the end. */
function listWith(value: unknown, changes: Map<string, Fate>, path: PropertyKey[]): unknown {
  if (isManifest(value) && isList(value)) {
    const items = listWith(valueAt(value, ['items']), changes, [...path, 'items']);
    return { ...value, apiVersion: 'v1', kind: 'List', items };
  }
  if (!Array.isArray(value)) return value;
  const fates = value.map((_, index) => changes.get([...path, index].join()));
  return [
    ...value.map((item, i) => (fates[i] ? fates[i].ours : listWith(item, changes, [...path, i]))),
    ...fates.flatMap((fate) => fate?.theirs ?? []),
  ];
}

/** With the file's byte-order mark and line ends, except CR alone: kubectl finds no `---` after that. */
export function asSaved({ saved }: Saved, parts: readonly Converted[]): string {
  const text = parts.map((part) => part.text).join('');
  const mark = saved.startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (saved.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
