import {
  fieldOf,
  objectText,
  type KubeObject,
  type Live,
  type ObjectRef,
} from '../kube/objects.ts';
import { appliedFields, appliedKeys } from './field-sets.ts';

/** Names a child's owner in a way that outlasts a backup, which has no uids and no references. */
export const ownerAnnotation = 'outrigger.dev/owner';
/** Stands in for a reference, on a child that the garbage collector must leave alone. */
export const ownerUidAnnotation = 'outrigger.dev/owner-uid';

export const pruneAnnotation = 'outrigger.dev/prune';

export function ownerOf({ metadata }: KubeObject): { uid: string; text: string } | undefined {
  const controller = metadata.ownerReferences?.find((reference) => reference.controller);
  if (controller) return { uid: controller.uid, text: `${controller.kind} ${controller.name}` };
  const { [ownerUidAnnotation]: uid, [ownerAnnotation]: text } = metadata.annotations ?? {};
  return uid === undefined ? undefined : { uid, text: text ?? `the owner ${uid}` };
}

/**
 * Whether an object was made for an owner of this kind and name, and no other owner has claimed it
 * since. That is all that a restored child, or one that has outlived its owner, has to show.
 * @beta
 */
export function isMadeFor(owner: Live, child: KubeObject, fieldManager: string): boolean {
  const { annotations, ownerReferences = [], managedFields = [] } = child.metadata;
  const names = [
    objectText(owner),
    ...(isCrossNamespace(owner, child.metadata) ? [] : [localName(owner)]),
  ];
  // A kind of another group may have the same name.
  const isAnothers = managedFields.some(
    ({ manager }) =>
      manager !== fieldManager && manager.startsWith('outrigger.dev/') && hasSigned(child, manager),
  );
  return (
    names.includes(annotations?.[ownerAnnotation] ?? '') &&
    !isAnothers &&
    ownerReferences.every(({ controller, uid }) => !controller || uid === owner.metadata.uid)
  );
}

/** Whether a field manager has marked an object as its owner's, by name or by reference. */
export function hasSigned(child: KubeObject, fieldManager: string): boolean {
  return (
    appliedKeys(child, fieldManager, 'metadata', 'annotations').includes(ownerAnnotation) ||
    appliedKeys(child, fieldManager, 'metadata', 'ownerReferences').length > 0
  );
}

/** Without its namespace, as a backup may be restored into another. */
const localName = ({ kind, metadata }: Live): string => `${kind} ${metadata.name}`;

export function signed(owner: Live, child: KubeObject): KubeObject {
  const { metadata } = child;
  const name = isCrossNamespace(owner, metadata) ? objectText(owner) : localName(owner);
  const annotations = { [ownerAnnotation]: name, ...metadata.annotations };
  return { ...child, metadata: { ...metadata, annotations } };
}

/** The garbage collector would take a reference from such a child for one to a missing owner. */
export function isCrossNamespace(owner: Live, child: ObjectRef): boolean {
  return owner.metadata.namespace !== undefined && child.namespace !== owner.metadata.namespace;
}

export function optsOutOfPruning({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[pruneAnnotation] === 'false';
}

/** Whether the child is to be kept, by its controller's wish or by that of someone who edited it. */
export function isKept(desired: KubeObject, live: Live | undefined, fieldManager: string): boolean {
  return optsOutOfPruning(desired) || (live !== undefined && isKeptByHand(live, fieldManager));
}

/**
 * Whether somebody other than the field manager has opted a child out of pruning.
 * @beta
 */
export function isKeptByHand(live: Live, fieldManager: string): boolean {
  if (!optsOutOfPruning(live)) return false;
  const ours = appliedFields(live, fieldManager)['f:metadata']?.['f:annotations'];
  return fieldOf(ours, `f:${pruneAnnotation}`) === undefined;
}

export function ownerAnnotations(owner: Live): Record<string, string> {
  return { [ownerAnnotation]: objectText(owner), [ownerUidAnnotation]: owner.metadata.uid };
}

/** Marks a child as the owner's: by reference if it is to be collected with it, else by annotation. */
export function claimed(owner: Live, child: KubeObject, outlives: boolean): KubeObject {
  const { metadata } = child;
  if (outlives || isCrossNamespace(owner, metadata)) {
    const annotations = { ...metadata.annotations, ...ownerAnnotations(owner) };
    return { ...child, metadata: { ...metadata, annotations } };
  }
  const { apiVersion, kind } = owner;
  const { name, uid } = owner.metadata;
  const reference = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
  return { ...child, metadata: { ...metadata, ownerReferences: [reference] } };
}
