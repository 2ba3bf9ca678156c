import type { KubeClient } from '../kube/client.ts';
import { sameKind, type Kind } from '../kube/kind.ts';
import { objectText, type KubeObject, type Live, type ObjectRef } from '../kube/objects.ts';
import { applyObject, type Intent } from './apply-object.ts';
import { ChildError, controllerOf, prepareChildren } from './children.ts';
import { entryFor, entryId, type InventoryEntry } from './inventory.ts';

export interface ChildSet {
  cluster: string;
  owner: Live;
  fieldManager: string;
  /** The kinds that the owner may have children of. */
  kinds: readonly Kind[];
  children: readonly KubeObject[];
  inventory: readonly InventoryEntry[];
}

export interface ChildChange {
  action: 'Created' | 'Updated' | 'Deleted';
  kind: Kind;
  object: Live;
}

export interface SetIo {
  kube: KubeClient;
  read(kind: Kind, ref: ObjectRef): Promise<Live | undefined>;
  saveInventory(inventory: InventoryEntry[]): Promise<void>;
  changed(change: ChildChange): void;
}

/**
 * Makes the owner's children exactly the given ones, and returns the new inventory. The order is
 * what makes a crash at any line safe: check, list what is about to exist, apply, and only then prune.
 */
export async function applySet(set: ChildSet, io: SetIo): Promise<InventoryEntry[]> {
  const listed = new Map(set.inventory.map((entry) => [entryId(entry), entry]));
  const intents = await Promise.all(
    prepareChildren(set.owner, set.kinds, set.children).map(async (child) => ({
      ...child,
      live: await io.read(child.kind, child.desired.metadata),
      entry: entryFor(set.cluster, child.desired),
    })),
  );
  for (const intent of intents)
    refuseTakeover(set.owner, intent, listed.get(entryId(intent.entry)));

  const added = intents.map(({ entry }) => entry).filter((entry) => !listed.has(entryId(entry)));
  if (added.length > 0) await io.saveInventory([...set.inventory, ...added]);

  const inventory: InventoryEntry[] = [];
  for (const intent of intents) {
    const { action, object } = await applyObject(io.kube, intent, set.fieldManager);
    if (action !== 'Unchanged') io.changed({ action, kind: intent.kind, object });
    inventory.push(entryFor(set.cluster, object));
    listed.delete(entryId(intent.entry));
  }
  for (const leftOver of listed.values()) await prune(set, leftOver, io);
  return inventory.sort((a, b) => (entryId(a) < entryId(b) ? -1 : 1));
}

function refuseTakeover(owner: Live, { live }: Intent, entry: InventoryEntry | undefined): void {
  if (!live) return;
  const controller = controllerOf(live);
  // An edit can strip the owner reference, but not the uid that the inventory knows it by.
  const ours = controller
    ? controller.uid === owner.metadata.uid
    : live.metadata.uid === entry?.uid;
  if (ours) return;
  const whose = controller
    ? `belongs to ${controller.kind} ${controller.name}`
    : `was not made by this ${owner.kind}`;
  throw new ChildError(
    'Conflict',
    `${objectText(live)} already exists and ${whose}. Delete it, or choose another name.`,
  );
}

async function prune(set: ChildSet, entry: InventoryEntry, io: SetIo): Promise<void> {
  const kind = set.kinds.find((candidate) => sameKind(candidate, entry));
  if (!kind || entry.cluster !== set.cluster) return;
  const live = await io.read(kind, entry);
  if (!live || live.metadata.deletionTimestamp) return;
  if (controllerOf(live)?.uid !== set.owner.metadata.uid) return;
  await io.kube.delete(kind, live);
  io.changed({ action: 'Deleted', kind, object: live });
}
