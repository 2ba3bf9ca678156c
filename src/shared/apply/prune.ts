import { mayOutlastDeletion } from '../kube/deletion.ts';
import { discoverKind } from '../kube/discovery.ts';
import { hasStatus } from '../kube/errors.ts';
import type { Kind } from '../kube/kind.ts';
import { objectText, type Live } from '../kube/objects.ts';
import { applyObject } from './apply-object.ts';
import type { ChildSet, SetIo } from './child-set.ts';
import { ChildError, kindFor } from './children.ts';
import { otherOwner } from './conflicts.ts';
import { hasApplied } from './field-sets.ts';
import type { InventoryEntry } from './inventory.ts';
import { isKeptByHand, optsOutOfPruning, ownerAnnotations } from './ownership.ts';

/**
 * Deletes children and withdraws patches. Returns the entries that it has no right to, as their kind
 * is no longer declared. They stay listed until a release has that right.
 */
export async function prune(
  set: ChildSet,
  entries: readonly InventoryEntry[],
  io: SetIo,
): Promise<InventoryEntry[]> {
  const beyondReach: InventoryEntry[] = [];
  const lingering: Live[] = [];
  for (const entry of entries) {
    const kind = kindFor(set.policy, entry);
    if (!kind || entry.cluster !== set.cluster) {
      if (!(await pruneUndeclared(set, entry, io))) beyondReach.push(entry);
      continue;
    }
    const live = await io.read(kind, entry);
    if (!live) continue;
    await removalOf(entry, live)?.(set, kind, live, io);
    if (set.isRemote && mayOutlastDeletion(live) && isDoomed(set, live)) lingering.push(live);
  }
  // A hub takes success for word that the child is gone, and a binding grants until it is.
  const [first] = lingering;
  if (first)
    throw new ChildError(
      'ChildTerminating',
      `${objectText(first)} is kept by its finalizers or its grace period.`,
    );
  return beyondReach;
}

function removalOf({ patch }: InventoryEntry, live: Live): typeof withdraw | undefined {
  if (live.metadata.deletionTimestamp) return undefined;
  return patch ? withdraw : pruneChild;
}

/** The functions may still have the right, for another controller's sake. Returns whether they have. */
async function pruneUndeclared(set: ChildSet, entry: InventoryEntry, io: SetIo): Promise<boolean> {
  if (entry.cluster !== set.cluster) return false;
  try {
    const kind = await discoverKind(io.kube, entry);
    const live = kind && (await io.read(kind, entry));
    if (live) await removalOf(entry, live)?.(set, kind, live, io);
    return true;
  } catch (error) {
    if (hasStatus(error, 403)) return false;
    throw error;
  }
}

async function withdraw(set: ChildSet, kind: Kind, live: Live, io: SetIo): Promise<void> {
  if (!hasApplied(live, set.fieldManager)) return;
  const { namespace, name } = live.metadata;
  const desired = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { namespace, name } };
  const { object } = await applyObject(io.kube, { kind, desired, live }, set.fieldManager);
  await io.changed({ action: 'Released', kind, object });
}

/** Nobody in another cluster can opt a hub's child out. */
function isDoomed(set: ChildSet, live: Live): boolean {
  const isKept = optsOutOfPruning(live) && !(set.isRemote && isKeptByHand(live, set.fieldManager));
  return !isKept && !otherOwner(set, live);
}

async function pruneChild(set: ChildSet, kind: Kind, live: Live, io: SetIo): Promise<void> {
  if (otherOwner(set, live)) return;
  if (isDoomed(set, live)) {
    await io.kube.delete(kind, live.metadata);
    await io.changed({ action: 'Deleted', kind, object: live });
    return;
  }
  // Someone opted it out since the last apply, so the garbage collector still has a claim.
  const { ownerReferences: all = [] } = live.metadata;
  const ownerReferences = all.filter(({ uid }) => uid !== set.owner.metadata.uid);
  const changes = { metadata: { ownerReferences, annotations: ownerAnnotations(set.owner) } };
  const object =
    ownerReferences.length < all.length
      ? await io.kube.patch(kind, live.metadata, changes, { fieldManager: set.fieldManager })
      : live;
  await io.changed({ action: 'Released', kind, object });
}
