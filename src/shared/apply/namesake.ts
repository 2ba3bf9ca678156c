// A child is listed before it is made, at the price of a write. Most owners have a single child that
// bears their own name, and that one can be found again without a list.
import type { KubeClient } from '../kube/client.ts';
import type { Kind } from '../kube/kind.ts';
import type { ChildSet } from './child-set.ts';
import { hasApplied } from './field-sets.ts';
import { entryFor, entryId, type InventoryEntry } from './inventory.ts';
import { ownerOf } from './ownership.ts';

/** Whether these children, of a set that has listed none, may be made before they are listed. */
export function needNoListing(set: ChildSet, added: readonly InventoryEntry[]): boolean {
  const { namesakeKind: kind } = set;
  return added.every((entry) => kind && !entry.patch && isNamesake(set, kind, entry));
}

/** The namesake, if it is not wanted now but an earlier reconcile has made it, or may yet make it. */
export async function strayNamesake(
  set: ChildSet,
  wanted: readonly InventoryEntry[],
  kube: KubeClient,
): Promise<InventoryEntry[]> {
  const { namesakeKind: kind, owner } = set;
  if (!kind || wanted.some((entry) => isNamesake(set, kind, entry))) return [];
  const live = await kube.get(kind, owner.metadata);
  if (!live) return set.isUnsettled ? [namesakeEntry(set, kind)] : [];
  const isOurs = ownerOf(live)?.uid === owner.metadata.uid && hasApplied(live, set.fieldManager);
  return isOurs ? [entryFor(set.cluster, live, false)] : [];
}

function isNamesake(set: ChildSet, kind: Kind, entry: InventoryEntry): boolean {
  return entryId(entry) === entryId(namesakeEntry(set, kind));
}

function namesakeEntry({ cluster, owner }: ChildSet, { apiVersion, kind }: Kind): InventoryEntry {
  const { namespace, name } = owner.metadata;
  return { cluster, apiVersion, kind, namespace, name };
}
