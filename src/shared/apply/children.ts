import { sameKind, type Kind } from '../kube/kind.ts';
import {
  isRecord,
  objectText,
  type KubeObject,
  type Live,
  type OwnerReference,
} from '../kube/objects.ts';
import { isPathSegment } from '../kube/paths.ts';

/** A child that cannot be applied until somebody changes something. */
export class ChildError extends Error {
  override name = 'ChildError';
  readonly reason: 'Conflict' | 'InvalidChild';

  constructor(reason: ChildError['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}

/** Checks a controller's children, and gives each its namespace and its owner. */
export function prepareChildren(
  owner: Live,
  kinds: readonly Kind[],
  children: readonly KubeObject[],
): { kind: Kind; desired: KubeObject }[] {
  const names = new Set<string>();
  return children.map((child) => {
    const kind = kinds.find((candidate) => sameKind(candidate, child));
    if (!kind) throw invalid(child, 'is of a kind that the controller does not list under `owns`');
    const desired = owned(owner, kind, child);
    const name = `${kind.apiVersion} ${objectText(desired)}`;
    if (names.has(name)) throw invalid(desired, 'was returned twice');
    names.add(name);
    return { kind, desired };
  });
}

function owned(owner: Live, kind: Kind, child: KubeObject): KubeObject {
  const home = owner.metadata.namespace;
  const namespace = kind.namespaced ? (child.metadata.namespace ?? home) : undefined;
  if (!isPathSegment(child.metadata.name)) throw invalid(child, 'has an invalid name');
  if (kind.namespaced && namespace === undefined) throw invalid(child, 'needs a namespace');
  // The garbage collector would take such a child for an orphan.
  if (home !== undefined && namespace !== home) {
    throw invalid(child, "is outside its owner's namespace");
  }

  const { name, uid } = owner.metadata;
  const reference = { apiVersion: owner.apiVersion, kind: owner.kind, name, uid };
  const ownerReferences = [{ ...reference, controller: true, blockOwnerDeletion: true }];
  const metadata = { ...child.metadata, namespace, ownerReferences };
  return {
    ...child,
    ...unsetIfEmpty(child, kind.dataFields ?? []),
    metadata: { ...metadata, ...unsetIfEmpty(metadata, ['labels', 'annotations']) },
  };
}

/** The server drops an empty map, so one that is sent would never be seen as applied. */
function unsetIfEmpty(object: object, fields: readonly string[]): Record<string, undefined> {
  const empty = Object.entries(object).filter(
    ([field, value]) =>
      fields.includes(field) && isRecord(value) && Object.keys(value).length === 0,
  );
  return Object.fromEntries(empty.map(([field]) => [field, undefined]));
}

function invalid(child: KubeObject, fault: string): ChildError {
  return new ChildError('InvalidChild', `The child ${objectText(child)} ${fault}.`);
}
