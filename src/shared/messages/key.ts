import * as z from 'zod';
import { groupOf, type Resource } from '../kube/kind.ts';
import { refText, type LiveMeta, type ObjectRef } from '../kube/objects.ts';
import { isPathSegment } from '../kube/paths.ts';

/** Names an object within a cluster. Which cluster is told by the queue, never by the message. */
export const Key = z.object({
  group: z.string().regex(/^[a-z0-9.-]{0,253}$/),
  kind: z.string().regex(/^[A-Za-z0-9-]{1,63}$/),
  namespace: z
    .string()
    .regex(/^[a-z0-9-]{1,63}$/)
    .optional(),
  name: z.string().max(253).refine(isPathSegment),
});
export type Key = z.infer<typeof Key>;

/** With `hub`, it names an object in that hub, and stands for its placement in the queue's cluster. */
export const KeyWithHub = Key.extend({
  hub: z
    .string()
    .regex(/^[a-z0-9-]{1,63}$/)
    .optional(),
});
export type KeyWithHub = z.infer<typeof KeyWithHub>;

type Typed = Pick<Resource, 'apiVersion' | 'kind'>;

export type GroupKind = Pick<Key, 'group' | 'kind'>;

export function groupKindOf(resource: Typed): GroupKind {
  return { group: groupOf(resource), kind: resource.kind };
}

export function keyOf(resource: Typed, { namespace, name }: ObjectRef): Key {
  return { ...groupKindOf(resource), namespace, name };
}

export function isOfKind(key: Key, resource: Resource): boolean {
  return (
    key.kind === resource.kind &&
    key.group === groupOf(resource) &&
    (key.namespace !== undefined) === resource.namespaced
  );
}

/** `ExternalSecret.outrigger.dev`, or `Secret`. */
export function kindText({ group, kind }: GroupKind): string {
  return group === '' ? kind : `${kind}.${group}`;
}

export function keyText(key: KeyWithHub): string {
  return `${key.hub ? `${key.hub}:` : ''}${kindText(key)}/${refText(key)}`;
}

/** The version of whatever does not exist. */
export const missing = 'missing';

export function objectVersion(metadata: LiveMeta | undefined): string {
  return metadata ? `${metadata.uid}/${metadata.resourceVersion}` : missing;
}

/** Nothing for `missing`, or for a version that no API server would give. */
export function partsOf(version: string): Pick<LiveMeta, 'uid' | 'resourceVersion'> | undefined {
  const [, uid, resourceVersion] = /^([\w-]+)\/([1-9]\d{0,17})$/.exec(version) ?? [];
  return uid && resourceVersion ? { uid, resourceVersion } : undefined;
}

/** Whether whoever has seen one version of an object has thereby seen another: it, or an earlier one. */
export function covers(seen: string, version: string): boolean {
  const [later, earlier] = [partsOf(seen), partsOf(version)];
  if (!later || later.uid !== earlier?.uid) return seen === version;
  return BigInt(earlier.resourceVersion) <= BigInt(later.resourceVersion);
}
