import * as z from 'zod';
import { Secret } from '../kube/built-in.ts';
import { sameKind, type Kind } from '../kube/kind.ts';
import { NoSafeMapping } from '../kube/legacy/conversion.ts';
import { inServedVersion } from '../kube/legacy/convert.ts';
import { isRecord, objectText, type KubeObject, type Live } from '../kube/objects.ts';
import { isPathSegment } from '../kube/paths.ts';
import type { Adoption } from './adoption.ts';
import type { InventoryEntry } from './inventory.ts';
import { isCrossNamespace, ownerAnnotation, ownerUidAnnotation } from './ownership.ts';

/** A child that cannot be applied until somebody changes something. */
export class ChildError extends Error {
  override name = 'ChildError';
  readonly reason:
    | 'Conflict'
    | 'InvalidChild'
    | 'TooManyChildren'
    | 'ImmutableField'
    | 'ChildTerminating'
    | 'NotFound';

  constructor(reason: ChildError['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** What children a controller may have. */
export interface ChildPolicy {
  owns?: readonly Kind[];
  patches?: readonly Kind[];
  recreate?: readonly Kind[];
  allowCrossNamespace?: boolean;
  independentChildren?: boolean;
}

export interface Child {
  kind: Kind;
  desired: KubeObject;
  /** The object is not the owner's: only these fields are. */
  isPatch: boolean;
}

/** What a controller wants. A list that is absent is left as it is. */
export interface Wanted {
  children?: readonly KubeObject[] | null;
  patches?: readonly KubeObject[] | null;
  adopt?: readonly Adoption[];
  redactKeys?: boolean;
}

/** Each costs a read in every reconcile, and an entry in the inventory that its owner's status holds. */
export const maxChildren = 2000;

const Values = z.record(z.string(), z.string()).optional();
const SecretData = z.object({ data: Values, stringData: Values });

/** Checks a controller's children and patches, and gives each its namespace. */
export function prepareChildren(
  owner: Live,
  policy: ChildPolicy,
  { children, patches }: Wanted,
): Child[] {
  const count = (children?.length ?? 0) + (patches?.length ?? 0);
  if (count > maxChildren) {
    throw new ChildError(
      'TooManyChildren',
      `${objectText(owner)} would have ${count} children and patches, and the limit is ${maxChildren}. Split it in two.`,
    );
  }
  const names = new Set<string>();
  const prepare = (given: KubeObject, isPatch: boolean): Child => {
    const child = converted(given, isPatch);
    const kind = kindOf(child, policy, isPatch);
    const desired = declared(kind, child, namespaceOf(owner, policy, kind, child));
    const name = `${kind.apiVersion} ${objectText(desired)}`;
    if (names.has(name)) throw invalid(desired, 'was returned twice');
    names.add(name);
    return { kind, desired, isPatch };
  };
  return [
    ...(children ?? []).map((child) => prepare(child, false)),
    ...(patches ?? []).map((patch) => prepare(patch, true)),
  ];
}

/** The declared kind that gives the right to a child or a patch. */
export function kindFor(
  { owns, patches }: ChildPolicy,
  entry: Pick<InventoryEntry, 'apiVersion' | 'kind' | 'patch'>,
): Kind | undefined {
  return (entry.patch ? patches : owns)?.find((kind) => sameKind(kind, entry));
}

function converted(child: KubeObject, isPartial: boolean): KubeObject {
  try {
    return inServedVersion(child, { isPartial });
  } catch (error) {
    if (!(error instanceof NoSafeMapping)) throw error;
    const fault = `The child ${objectText(child)} is of ${child.apiVersion}, which is no longer served`;
    throw new ChildError('InvalidChild', `${fault}: ${error.message}`);
  }
}

function kindOf(child: KubeObject, policy: ChildPolicy, patch: boolean): Kind {
  const kind = kindFor(policy, { ...child, patch });
  if (!kind) {
    const list = patch ? 'patches' : 'owns';
    throw invalid(child, `is of a kind that the controller does not list under \`${list}\``);
  }
  if (kind.apiVersion !== child.apiVersion) {
    throw invalid(child, `must have the apiVersion ${kind.apiVersion}`);
  }
  return kind;
}

function namespaceOf(
  owner: Live,
  policy: ChildPolicy,
  kind: Kind,
  child: KubeObject,
): string | undefined {
  const { name, namespace = owner.metadata.namespace } = child.metadata;
  if (!isPathSegment(name)) throw invalid(child, 'has an invalid name');
  if (!kind.namespaced) return undefined;
  if (namespace === undefined) throw invalid(child, 'needs a namespace');
  if (!isPathSegment(namespace)) throw invalid(child, 'has an invalid namespace');
  if (isCrossNamespace(owner, { name, namespace }) && !policy.allowCrossNamespace) {
    throw invalid(child, "is outside its owner's namespace, which needs `allowCrossNamespace`");
  }
  return namespace;
}

/** Leaves out what the server keeps, so that an object that was read can be returned as a child. */
function declared(kind: Kind, child: KubeObject, namespace: string | undefined): KubeObject {
  const { name, labels, annotations = {}, finalizers } = child.metadata;
  // A child that was copied from another object must not name that one's owner.
  const own = Object.entries(annotations).filter(
    ([key]) => key !== ownerAnnotation && key !== ownerUidAnnotation,
  );
  const metadata = { name, namespace, labels, annotations: Object.fromEntries(own), finalizers };
  const content = sameKind(kind, Secret) ? withoutStringData(child) : child;
  return {
    ...content,
    ...unsetIfEmpty(content, kind.dataFields ?? []),
    metadata: { ...metadata, ...unsetIfEmpty(metadata, ['labels', 'annotations']) },
    status: undefined,
  };
}

/** The server moves `stringData` into `data`, where an apply neither sees drift nor removes a key. */
function withoutStringData(secret: KubeObject): KubeObject {
  const { data, stringData } = SecretData.safeParse(secret).data ?? {};
  if (!stringData) return secret;
  const encoded = Object.entries(stringData).map(
    ([key, text]) => [key, Buffer.from(text).toString('base64')] as const,
  );
  const moved = { data: { ...data, ...Object.fromEntries(encoded) }, stringData: undefined };
  return { ...secret, ...moved };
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
