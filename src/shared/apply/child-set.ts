import type { KubeClient } from '../kube/client.ts';
import type { Kind } from '../kube/kind.ts';
import type { Live, ObjectRef } from '../kube/objects.ts';
import type { ChildPolicy } from './children.ts';
import type { InventoryEntry } from './inventory.ts';

/** One controller's children and patches for one owner. */
export interface ChildSet {
  cluster: string;
  owner: Live;
  /** The owner is a hub's, and no garbage collector links it to the children. */
  isRemote?: boolean;
  fieldManager: string;
  /** The owner's other controllers, by the field managers of their children. */
  rivals: ReadonlyMap<string, string>;
  policy: ChildPolicy;
  inventory: readonly InventoryEntry[];
  /** Until the owner has listed a child or been ready: the kind of the one that it may make unlisted. */
  namesakeKind: Kind | undefined;
  /** A write of an earlier reconcile may still land, and make a child that is not wanted any more. */
  isUnsettled: boolean;
}

export interface ChildChange {
  /** A child that is released has left the set, but is kept. */
  action: 'Created' | 'Adopted' | 'Updated' | 'Deleted' | 'Released';
  kind: Kind;
  object: Live;
}

export interface SetIo {
  kube: KubeClient;
  read(kind: Kind, ref: ObjectRef): Promise<Live | undefined>;
  saveInventory(inventory: InventoryEntry[]): Promise<void>;
  changed(change: ChildChange): Promise<void>;
}

export interface ListingIo extends SetIo {
  /** Adds an object to the inventory, before it is made. */
  list(entry: InventoryEntry): Promise<void>;
}
