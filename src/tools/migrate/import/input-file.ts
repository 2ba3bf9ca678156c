// The objects in one of a user's files.
import type { Path } from '../../../controllers/external/eso/fit.ts';
import { ManifestText, isManifest, isList } from '../../convert/manifest-text.ts';
import { labelOf } from '../../generate/input-files.ts';
import type { YamlDocument } from '../../generate/yaml/documents.ts';
import { sameKind } from '../../../shared/kube/kind.ts';
import { isRecord } from '../../../shared/kube/objects.ts';
import type { Found } from '../manifests.ts';
import { importedKinds } from './successor.ts';

export interface FoundInFile extends Found {
  document: YamlDocument;
  /** Within the document. */
  path: Path;
}

export interface InputFile {
  path: string;
  /** As it was saved, with any byte-order mark. */
  saved: string;
  text: ManifestText;
  found: FoundInFile[];
}

/** A folder also holds files that are no manifests, or not YAML until they are rendered. */
export const mayHoldObjects = (text: string): boolean =>
  /(external-secrets(\.io|-operator\.slamdev\.net)|outrigger\.dev)\\?\/v\d/.test(text);

/** `unrendered` is what to say of a Helm template. */
export function parseFile(path: string, saved: string, unrendered: string): InputFile {
  const text = new ManifestText(labelOf(path), saved.replace(/^\uFEFF/, ''), unrendered);
  const found = text.documents.flatMap((document) => foundIn(document, document.value(), []));
  for (const { object, document, path: start } of found) {
    const [action] = importedKinds.some((kind) => sameKind(kind, object))
      ? actionsIn(object, start)
      : [];
    if (action) throw document.fault(action, unrendered);
  }
  return { path, saved, text, found };
}

function foundIn(document: YamlDocument, value: unknown, path: Path): FoundInFile[] {
  if (Array.isArray(value))
    return value.flatMap((item, i) => foundIn(document, item, [...path, i]));
  if (!isManifest(value)) return [];
  if (isList(value)) return foundIn(document, value.items, [...path, 'items']);
  return [{ object: value, document, path, placeOf: (at) => document.placeOf([...path, ...at]) }];
}

/** These hold ESO's own templates, or copies of them. */
const mayHoldActions = [
  ...['template', 'transform', 'webhook'],
  ...['annotations', 'managedFields', 'status'],
];

/** Helm's actions in quotes are valid YAML. */
function actionsIn(value: unknown, path: Path): Path[] {
  if (typeof value === 'string') return value.includes('{{') ? [path] : [];
  if (Array.isArray(value)) return value.flatMap((item, i) => actionsIn(item, [...path, i]));
  return Object.entries(isRecord(value) ? value : {}).flatMap(([name, each]) =>
    mayHoldActions.includes(name) ? [] : actionsIn(each, [...path, name]),
  );
}
