import { objectText, type KubeObject, type Live } from '../kube/objects.ts';
import type { ChildSet } from './child-set.ts';
import { ChildError } from './children.ts';
import { appliedFields, hasApplied, takenFields } from './field-sets.ts';
import type { InventoryEntry } from './inventory.ts';
import { isMadeFor, ownerOf } from './ownership.ts';

export function refuseTakeover(set: ChildSet, live: Live, entry: InventoryEntry | undefined): void {
  const whose = otherOwner(set, live, entry?.patch ? undefined : entry);
  if (whose === undefined || isTakenBack(set, live)) return;
  throw new ChildError(
    'Conflict',
    `${objectText(live)} already exists and ${whose}. Delete it, or choose another name.`,
  );
}

/** Whoever can write in another cluster must not be able to hand an object to a hub. */
export function isTakenBack(set: ChildSet, live: Live): boolean {
  return !set.isRemote && isMadeFor(set.owner, live, set.fieldManager) && !rivalOf(set, live);
}

/** Another of our reconcilers would take its field back at once, and so on for ever. */
export function refuseFight(
  { fieldManager }: ChildSet,
  { desired, live }: { desired: KubeObject; live: Live },
  redactKeys: boolean,
): void {
  const ours = appliedFields(live, fieldManager);
  const [path] = (live.metadata.managedFields ?? [])
    .filter(({ manager, operation }) => manager !== fieldManager && operation === 'Apply')
    .filter(({ manager }) => manager.startsWith('outrigger.dev/'))
    .flatMap(({ fieldsV1 = {} }) => takenFields(desired, live, fieldsV1, ours));
  if (!path) return;
  const map = path.slice(0, -1).slice(0, path[0] === 'metadata' ? 2 : 1);
  const field = redactKeys ? `a key in ${map.join('.') || 'the content'}` : path.join('.');
  throw new ChildError(
    'Conflict',
    `Another object sets ${field} of ${objectText(live)} to a different value. Remove it from one of the two objects.`,
  );
}

/** Says whose an object is, unless it is the set's. */
export function otherOwner(set: ChildSet, live: Live, entry?: InventoryEntry): string | undefined {
  const isOurWork = hasApplied(live, set.fieldManager);
  const owner = ownerOf(live);
  if (!owner) {
    // An edit can strip the owner's mark, but not what the inventory knows the child by.
    const isListed = entry && (entry.uid ? entry.uid === live.metadata.uid : isOurWork);
    return isListed ? undefined : `was not made by this ${set.owner.kind}`;
  }
  if (owner.uid !== set.owner.metadata.uid) {
    // A hub that is restored from a backup gives its objects new uids.
    const isHeir = set.isRemote === true && owner.text === objectText(set.owner) && isOurWork;
    return isHeir ? undefined : `belongs to ${owner.text}`;
  }
  const rival = rivalOf(set, live);
  return rival && `belongs to the controller ${rival}`;
}

/** The owner's other controller whose child an object is. */
function rivalOf({ rivals, fieldManager }: ChildSet, live: Live): string | undefined {
  if (hasApplied(live, fieldManager)) return undefined;
  return [...rivals].find(([manager]) => hasApplied(live, manager))?.[1];
}
