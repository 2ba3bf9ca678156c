import { fieldOf } from '../../shared/kube/objects.ts';
import { crdApiVersion, CrdDocument, crdKind, faultOf, type Crd } from './crd.ts';
import { InputError } from './errors.ts';
import { filesUnder, labelOf, textOf } from './input-files.ts';
import { documentsIn, type Path, type YamlDocument } from './yaml/documents.ts';

const unrendered =
  'this is a Helm template. Render it first: helm template CHART --include-crds | outrigger generate -';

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

/** The CRDs in a text of YAML documents or JSON. Objects of other kinds are passed over. */
export function crdsInText(file: string, text: string): Crd[] {
  return documentsIn(file, text, unrendered).flatMap((document) =>
    crdsIn(document, document.value(), []),
  );
}

function crdsIn(document: YamlDocument, value: unknown, path: Path): Crd[] {
  if (Array.isArray(value)) return value.flatMap((item, i) => crdsIn(document, item, [...path, i]));
  const kind = fieldOf(value, 'kind');
  const items = fieldOf(value, 'items');
  if (kind === 'List') return crdsIn(document, items, [...path, 'items']);
  if (kind === `${crdKind}List` && Array.isArray(items)) {
    // The API server's own list does not repeat what its items are.
    const apiVersion = fieldOf(value, 'apiVersion');
    return items.map((item, i) => crdOf(document, item, apiVersion, [...path, 'items', i]));
  }
  return kind === crdKind ? [crdOf(document, value, fieldOf(value, 'apiVersion'), path)] : [];
}

function crdOf(document: YamlDocument, value: unknown, apiVersion: unknown, path: Path): Crd {
  if (apiVersion !== crdApiVersion) {
    const old = apiVersion === `${crdApiVersion}beta1`;
    throw document.fault(
      [...path, 'apiVersion'],
      old
        ? `this CRD is ${apiVersion}, which Kubernetes has not served since 1.22. Get the ${crdApiVersion} one from its project.`
        : `the apiVersion of a CRD must be ${crdApiVersion}.`,
    );
  }
  const parsed = CrdDocument.safeParse(value);
  if (parsed.success) return { ...parsed.data, origin: document.placeOf(path), document: value };
  const fault = faultOf(parsed.error);
  throw document.fault([...path, ...fault.path], fault.text);
}
