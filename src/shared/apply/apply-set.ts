import pLimit from 'p-limit';
import { finishAll } from '../util/waiting.ts';
import { objectText, type Live } from '../kube/objects.ts';
import { takeOver, type Adoption } from './adoption.ts';
import { applyObject, type Intent } from './apply-object.ts';
import type { ChildSet, ListingIo, SetIo } from './child-set.ts';
import { ChildError, kindFor, prepareChildren, type Child, type Wanted } from './children.ts';
import { refuseFight, refuseTakeover } from './conflicts.ts';
import { entryFor, entryId, type InventoryEntry } from './inventory.ts';
import { needNoListing, strayNamesake } from './namesake.ts';
import { claimed, hasSigned, isKept, ownerAnnotation, ownerOf, signed } from './ownership.ts';
import { prune } from './prune.ts';
import { earlierBackup, immutableFields, makeWay, restore } from './replace.ts';

type Step = Child & Intent & { entry: InventoryEntry; adoption: Adoption | undefined };

const sideBySide = 10;

/**
 * Makes the owner's children and patches exactly the given ones, and returns the new inventory. The order
 * is what makes a crash at any line safe: check, list what is about to exist, apply, and only then prune.
 */
export async function applySet(
  set: ChildSet,
  wanted: Wanted,
  io: SetIo,
): Promise<InventoryEntry[]> {
  const listed = new Map(set.inventory.map((entry) => [entryId(entry), entry]));
  const children = prepareChildren(set.owner, set.policy, wanted);
  const steps = await Promise.all(children.map((child) => plan(set, child, wanted, io)));
  for (const step of steps) check(set, step, wanted, listed.get(entryId(step.entry)));

  const entries = steps.map(({ entry }) => entry);
  const strays = await strayNamesake(set, entries, io.kube);
  const added = entries.filter((entry) => !isListedAs(entry, listed.get(entryId(entry))));
  for (const stray of strays) listed.set(entryId(stray), stray);
  const list = (...more: InventoryEntry[]): Promise<void> => {
    for (const entry of [...added, ...more]) listed.set(entryId(entry), entry);
    return io.saveInventory([...listed.values()]);
  };
  if (strays.length > 0 || !needNoListing(set, added)) await list();

  // To list them has changed the owner, which may be among the patched.
  for (const step of steps)
    if (step.isPatch) step.live = await io.read(step.kind, step.desired.metadata);
  const applied = await applyAll(set, steps, { ...io, list });
  for (const { entry } of steps) listed.delete(entryId(entry));
  const { unwanted = [], untouched = [] } = Object.groupBy(listed.values(), ({ patch }) =>
    (patch ? wanted.patches : wanted.children) === null ? 'untouched' : 'unwanted',
  );
  const beyondReach = await prune(set, unwanted, io);
  const inventory = [...applied, ...untouched, ...(set.isUnsettled ? unwanted : beyondReach)];
  return inventory.sort((a, b) => (entryId(a) < entryId(b) ? -1 : 1));
}

/** A patch that becomes a child is listed anew, as it would otherwise be withdrawn and not deleted. */
function isListedAs(entry: InventoryEntry, listed: InventoryEntry | undefined): boolean {
  return listed !== undefined && (entry.patch === true || !listed.patch);
}

async function plan(set: ChildSet, child: Child, { adopt }: Wanted, io: SetIo): Promise<Step> {
  const { kind, desired, isPatch } = child;
  const live = await io.read(kind, desired.metadata);
  const entry = entryFor(set.cluster, desired, isPatch);
  const adoption = adopt?.find(({ uid }) => uid === live?.metadata.uid);
  const step = { ...child, live, entry, adoption };
  // A patch of what the owner has made says so, so that it can become a child again.
  if (isPatch) {
    const isOwn = live ? hasSigned(live, set.fieldManager) : true;
    return isOwn ? { ...step, desired: signed(set.owner, desired) } : step;
  }
  const outlives = set.isRemote === true || isKept(desired, live, set.fieldManager);
  const owned = claimed(set.owner, desired, outlives);
  // The owner's name alone is not worth a write: it comes with the next.
  const sufficient = live?.metadata.annotations?.[ownerAnnotation] ? undefined : owned;
  return { ...step, desired: signed(set.owner, owned), sufficient };
}

function check(set: ChildSet, step: Step, wanted: Wanted, listed?: InventoryEntry): void {
  const { desired, live, isPatch, adoption } = step;
  const isAdopted = live && adoption && [undefined, adoption.from].includes(ownerOf(live)?.uid);
  if (live && !isPatch && !isAdopted) refuseTakeover(set, live, listed);
  if (live) refuseFight(set, { desired, live }, wanted.redactKeys === true);
  // Only a kind that is owned comes with the right to create.
  else if (!kindFor(set.policy, desired)) {
    throw new ChildError(
      'NotFound',
      `${objectText(desired)} does not exist, so it cannot be patched.`,
    );
  }
}

async function applyAll(set: ChildSet, steps: Step[], io: ListingIo): Promise<InventoryEntry[]> {
  const apply = async (step: Step): Promise<InventoryEntry> => {
    const backup = step.live ? undefined : await earlierBackup(set, step, io);
    const live = backup ? await restore(set, step, backup, io) : step.live;
    const object = await applyChild(set, await adopted(set, { ...step, live }, io), io);
    return entryFor(
      set.cluster,
      step.isPatch ? object : await unlinked(set, step, object, io),
      step.isPatch,
    );
  };
  if (set.policy.independentChildren) {
    const limit = pLimit(sideBySide);
    return finishAll(steps.map((step) => limit(apply, step)));
  }
  const entries: InventoryEntry[] = [];
  for (const step of steps) entries.push(await apply(step));
  return entries;
}

async function adopted(set: ChildSet, step: Step, io: SetIo): Promise<Step> {
  const { kind, live, adoption } = step;
  if (!live || !adoption) return step;
  const object = await takeOver(io.kube, { ...step, live, adoption }, set.fieldManager);
  if (object !== live) await io.changed({ action: 'Adopted', kind, object });
  return { ...step, live: object };
}

async function applyChild(set: ChildSet, step: Step, io: ListingIo): Promise<Live> {
  try {
    const { action, object } = await applyObject(io.kube, step, set.fieldManager);
    if (action !== 'Unchanged') await io.changed({ action, kind: step.kind, object });
    return object;
  } catch (error) {
    // A patch is not a whole object, so a dry run of it as a new one would say nothing.
    const fields = step.isPatch ? undefined : await immutableFields(io.kube, step, error);
    if (!fields || !step.live) throw error;
    const old = { ...step, live: step.live, isAdopted: step.adoption !== undefined };
    const backup = await makeWay(set, old, fields, io);
    const live = backup && (await restore(set, step, backup, io));
    return applyChild(set, { ...step, live, sufficient: undefined }, io);
  }
}

/** An apply leaves a reference to the owner in place if another field manager has set it too. */
async function unlinked(
  set: ChildSet,
  { kind, desired }: Step,
  live: Live,
  io: SetIo,
): Promise<Live> {
  const { ownerReferences: all = [] } = live.metadata;
  const ownerReferences = all.filter(({ uid }) => uid !== set.owner.metadata.uid);
  if (desired.metadata.ownerReferences || ownerReferences.length === all.length) return live;
  const changes = { metadata: { ownerReferences } };
  const object = await io.kube.patch(kind, live.metadata, changes, {
    fieldManager: set.fieldManager,
  });
  await io.changed({ action: 'Updated', kind, object });
  return object;
}
