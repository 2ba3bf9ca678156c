import type { Document } from 'yaml';
import { edited } from '../../convert/edit-tree.ts';
import type { Converted } from '../../convert/manifest-text.ts';
import type { YamlDocument } from '../../generate/yaml/documents.ts';
import { isList, type InputFile } from './input-file.ts';
import { isManifest, valueAt } from '../manifests.ts';
import type { Fate, Fates } from './objects.ts';

/** A file with each object's successor before it, and its patches changed. The rest stays as it is. */
export function rewrite(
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
export function asSaved({ saved }: InputFile, parts: readonly Converted[]): string {
  const text = parts.map((part) => part.text).join('');
  const mark = saved.startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (saved.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
