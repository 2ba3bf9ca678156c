// Writes the fates of patches into their kustomizations and files. The patch for the successors
// takes the original's place. That for the old objects follows inline, so it is easy to drop later.
import { isDeepStrictEqual } from 'node:util';
import type { Path } from '../../../../controllers/external/eso/fit.ts';
import { edited, Inserted } from '../../../convert/edit-tree.ts';
import { joinTexts } from '../../../convert/manifest-text.ts';
import type { YamlDocument } from '../../../generate/yaml/documents.ts';
import { isRecord } from '../../../../shared/kube/objects.ts';
import { listAt, textAt } from '../../manifests.ts';
import type { InputFile } from '../input-file.ts';
import type { Patch, PatchEntry } from './overlay.ts';
import type { PatchFate } from './patch-fates.ts';
import type { Selector } from './selectors.ts';

type PatchFates = ReadonlyMap<Patch, PatchFate>;

export interface Edits {
  /** What each document is to hold. Undefined drops it. */
  values: Map<YamlDocument, unknown>;
  files: Set<InputFile>;
}

export function editsFor(fates: PatchFates): Edits {
  const edits: Edits = { values: new Map(), files: new Set() };
  const entries = new Set(Array.from(fates.keys(), ({ entry }) => entry));
  for (const [document, inDocument] of Map.groupBy(entries, (entry) => entry.document)) {
    let value = document.value();
    for (const inList of Map.groupBy(inDocument, ({ list }) => list.join()).values()) {
      const byIndex = new Map(inList.map((entry) => [entry.index, entry]));
      const list = inList[0]?.list ?? [];
      const items = listAt(value, list).flatMap((item, index) => {
        const entry = byIndex.get(index);
        return entry ? itemsFor(entry, item, fates, edits) : [item];
      });
      value = withValueAt(value, list, items);
    }
    edits.values.set(document, value);
    for (const { holder } of inDocument) edits.files.add(holder);
  }
  return edits;
}

function itemsFor(entry: PatchEntry, item: unknown, fates: PatchFates, edits: Edits): unknown[] {
  const inPlace = entry.patches.flatMap((patch) => {
    const fate = fates.get(patch);
    return fate ? (fate.ours ?? fate.theirs ?? []) : patch;
  });
  if (inPlace.length === 0) return [undefined];
  const following = entry.patches.flatMap((patch) => {
    const { ours, theirs } = fates.get(patch) ?? {};
    return ours && theirs
      ? new Inserted(itemWith(item, theirs.target, textOf(entry, [theirs])))
      : [];
  });
  if (!entry.file)
    return [itemWith(item, inPlace[0]?.target, textOf(entry, inPlace)), ...following];

  for (const { document, body } of entry.patches) {
    const after = inPlace.find((each) => each.document === document)?.body;
    if (isDeepStrictEqual(after, body)) continue;
    edits.values.set(document, after);
    edits.files.add(entry.file);
  }
  return [itemWith(item, inPlace[0]?.target), ...following];
}

/** With that patch's target and, if there is a text, inline. */
function itemWith(item: unknown, target: Selector | undefined, text?: string): unknown {
  if (!isRecord(item)) return text ?? item;
  const fields = Object.entries(item).filter(([name]) => name !== 'path' || text === undefined);
  return { ...Object.fromEntries(fields), ...(target && { target }), ...(text && { patch: text }) };
}

function textOf({ text, document, list, index }: PatchEntry, patches: Patch[]): string {
  const parts = text.rewritten((one) => {
    const patch = patches.find((each) => each.document === one);
    if (!patch) return [];
    const before = one.value();
    return isDeepStrictEqual(patch.body, before)
      ? undefined
      : [edited(one.tree, before, patch.body)];
  });
  const isChomped = textAt(document.value(), ...list, index, 'patch')?.endsWith('\n') === false;
  return isChomped ? joinTexts(parts).trimEnd() : joinTexts(parts);
}

function withValueAt(within: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(within)) {
    return within.map((item: unknown, i) => (i === step ? withValueAt(item, rest, value) : item));
  }
  const fields = isRecord(within) ? within : {};
  return { ...fields, [step]: withValueAt(fields[String(step)], rest, value) };
}
