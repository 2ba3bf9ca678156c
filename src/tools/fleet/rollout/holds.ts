// The brake. A rollback is a hold that also moves readers to what it keeps.
import type { Hold, Kept } from '../../../extensions/rollout-policy/overrides.ts';
import type { Signed } from '../../../shared/runtime/suspensions.ts';
import { InputError } from '../../generate/errors.ts';
import type { Entry } from '../entry.ts';
import type { Fleet } from '../fleet.ts';
import {
  byLine,
  bySince,
  commonRevision,
  forAnyCluster,
  lineOf,
  readersIn,
  type Reader,
} from '../readers.ts';
import { writeOnRecord, type Change } from './history.ts';
import type { Asking } from './recall.ts';
import { refuseRejected } from './rejected.ts';
import type { Rollback } from './rollback.ts';
import { backendOf, isSpelling, readersOfSource, unread, type SourceName } from './sources.ts';
import { outlastReconciles } from './spread.ts';

export type HoldIn = Hold & { cluster: string };

export async function hold(fleet: Fleet, name: SourceName, signed: Signed): Promise<HoldIn[]> {
  const all = await readersIn(fleet);
  const readers = readersOfSource(all, name);
  if (readers.length + fleet.missing.length === 0) throw unread(all, name);
  return placeHold(fleet, { name, readers, plan: [] }, signed);
}

/** A cluster that cannot be asked is held too: each of its objects keeps what it has, or follows the plan. */
export async function placeHold(
  fleet: Fleet,
  { name, readers, plan }: { name: SourceName; readers: Reader[]; plan: Rollback[] },
  signed: Signed,
): Promise<HoldIn[]> {
  const locations = [...new Set(readers.map(({ source }) => source.location))];
  const [first] = readers;
  const backend = name.backend || (first ? backendOf(first.source.location) : '');
  // With its backend's prefix, as the functions see it.
  const source = readers.some((each) => each.source.key === name.source)
    ? name.source
    : (first?.source.key ?? name.source);

  const oldest = combined(
    oldestOf(readers),
    locations.map((location) => ({ location })),
  );
  const place = async (entry: Entry, record: (changes: Change[]) => void): Promise<HoldIn[]> => {
    const own = readers.filter(({ object }) => object.cluster === entry.name);
    const known = fleet.isMissing(entry)
      ? (entry.orders.holds.find((each) => isSame(each, { source, backend }))?.kept ?? [])
      : keptBy(own);
    const fresh: Hold = {
      ...{ ...signed, source, backend, kept: combined(known, oldest) },
      keptForNewClusters: fleet.isAimed ? null : oldest,
    };
    let placed = fresh;
    await entry.changeOverrides(({ holds, pushes }) => {
      const { merged, replaced } =
        plan.length > 0 ? asRollback(fresh, holds, plan) : besideRollback(fresh, holds);
      placed = merged;
      const others = holds.filter((each) => !replaced.includes(each));
      return {
        // A reader obeys the first hold that it finds.
        holds: merged.rejected ? [merged, ...others] : [...others, merged],
        pushes: pushes.filter(({ location }) => !locations.includes(location)),
      };
    });
    record(plan.length > 0 ? plan.map(rolledBack) : changesOf(placed.kept, 'Held'));
    await wake(entry, fresh.kept);
    return [{ cluster: entry.name, ...placed }];
  };
  const placed = await writeOnRecord(fleet, signed, place);
  const joined = fleet.isAimed ? [] : await fleet.joined();
  placed.push(...(await writeOnRecord(fleet, signed, place, joined)));
  await outlastReconciles(fleet, readers, locations);
  return placed;
}

/** Tells a cluster's readers, and its part of the waves, that the overrides have changed. */
export async function wake(entry: Entry, sources: readonly { location: string }[]): Promise<void> {
  await entry.enqueueReaders(sources.map(({ location }) => location));
  if (entry.waves) await entry.enqueue([{ v: 1, type: 'waves' }]);
}

type Name = Pick<Hold, 'source' | 'backend'>;

const isSame = (a: Name, b: Name): boolean => a.source === b.source && a.backend === b.backend;

/** The same source may be held under another spelling. */
const overlaps = (a: Hold, b: Hold): boolean =>
  isSame(a, b) || a.kept.some(({ location }) => b.kept.some((each) => each.location === location));

interface Merge {
  merged: Hold;
  replaced: Hold[];
}

/** It takes over what the source's other holds keep, and what they have rejected. */
function asRollback(fresh: Hold, holds: Hold[], plan: Rollback[]): Merge {
  const replaced = holds.filter((each) => overlaps(each, fresh));
  const targets = plan.map(({ location, track, to }) => ({ location, track, ...to }));
  const idOf = (each: Kept): string => lineOf(each) + (each.revision ?? '');
  const rejected = new Map(
    [
      ...replaced.flatMap((each) => each.rejected ?? []),
      ...plan.map(({ location, track, rejected }) => ({ location, track, ...rejected })),
    ].map((each) => [idOf(each), each]),
  );
  for (const target of targets) rejected.delete(idOf(target));
  const forNew = replaced.flatMap(({ keptForNewClusters }) => keptForNewClusters ?? []);
  const merged = {
    ...fresh,
    kept: combined(targets, ...replaced.map(({ kept }) => kept), fresh.kept),
    keptForNewClusters: fresh.keptForNewClusters
      ? combined(targets, forNew, fresh.keptForNewClusters)
      : forNew.length > 0
        ? combined(forNew)
        : null,
    rejected: [...rejected.values()],
  };
  return { merged, replaced };
}

/** A plain hold leaves a rollback in force, and only adds to it. */
function besideRollback(fresh: Hold, holds: Hold[]): Merge {
  const rollback = holds.find((each) => each.rejected && overlaps(each, fresh));
  const replaced = holds.filter((each) => each === rollback || isSame(each, fresh));
  if (!rollback) return { merged: fresh, replaced };
  const { kept, keptForNewClusters } = rollback;
  const merged = {
    ...rollback,
    kept: combined(kept, fresh.kept),
    keptForNewClusters: fresh.keptForNewClusters
      ? combined(keptForNewClusters ?? [], fresh.keptForNewClusters)
      : keptForNewClusters,
  };
  return { merged, replaced };
}

/** Of each track, the first that has a revision. */
function combined(...lists: Kept[][]): Kept[] {
  return [...Map.groupBy(lists.flat(), lineOf).values()].flatMap(
    (all) => all.find(({ revision }) => revision !== undefined) ?? all.slice(0, 1),
  );
}

const rolledBack = ({ location, track, rejected, to }: Rollback): Change => ({
  ...{ action: 'RolledBack', location, track, to },
  ...rejected,
});

function changesOf(kept: Kept[], action: Change['action'], isForced?: true): Change[] {
  const known = new Set(kept.flatMap(({ location, revision }) => (revision ? location : [])));
  return kept
    .filter(({ location, revision }) => revision !== undefined || !known.has(location))
    .map(({ location, track, revision, version }) => ({
      ...{ action, location, track, version, isForced },
      revision: revision && commonRevision(revision),
    }));
}

const keptOf = ({ source: { location, track, revision, version } }: Reader): Kept => ({
  location,
  track,
  revision,
  version,
});

/** For a cluster with no reader yet. People hold once the bad version has arrived somewhere. */
function oldestOf(readers: readonly Reader[]): Kept[] {
  // Where two values have one version, only a cluster's own fingerprints tell them apart.
  const isAmbiguous = ({ source: { revision, withheld } }: Reader): boolean =>
    revision === withheld?.waiting?.revision;
  const following = readers
    .map(forAnyCluster)
    .filter(({ follows, source }) => follows && source.revision !== undefined);
  return byLine(following).flatMap((peers) => {
    if (peers.some(isAmbiguous)) return [];
    // A reader may have got an old version lately, but no reader waits for one.
    const awaited = new Set(peers.map(({ source }) => source.withheld?.waiting?.revision));
    const rank = ({ source }: Reader): number => Number(awaited.has(source.revision));
    return peers
      .toSorted((a, b) => rank(a) - rank(b) || bySince(a, b))
      .slice(0, 1)
      .map(keptOf);
  });
}

/** For a new object. Of each source, what most of its followers have, and of two such the older. */
function keptBy(readers: readonly Reader[]): Kept[] {
  return byLine(readers).flatMap((peers) => {
    const having = peers.filter(({ source }) => source.revision !== undefined);
    const inOrder = having.toSorted(bySince);
    const followers = (group: Reader[]): number => group.filter(({ follows }) => follows).length;
    const groups = [...Map.groupBy(inOrder, ({ source }) => source.revision).values()];
    const [[reader] = []] = groups.sort((a, b) => followers(b) - followers(a));
    return reader ? keptOf(reader) : [];
  });
}

/** It needs no API server, unless the hold is a rollback, or the source is given without its backend's prefix. */
export async function unhold(
  asking: Asking,
  name: SourceName,
  signed: Signed,
  isForced: boolean,
): Promise<HoldIn[]> {
  const { fleet } = asking;
  const isNamed = await holdsNamed(fleet, name);
  const rollbacks = fleet.entries
    .flatMap(({ orders }) => orders.holds)
    .filter((each) => each.rejected && isNamed(each));
  if (rollbacks.length > 0 && !isForced)
    await refuseRejected(asking, rollbacks, await readersIn(fleet));
  return writeOnRecord(fleet, signed, async (entry, record) => {
    const lifted = entry.orders.holds.filter(isNamed);
    await entry.changeOverrides(({ holds }) => ({
      holds: holds.filter((each) => !isNamed(each)),
    }));
    const kept = combined(...lifted.map((each) => each.kept));
    record(changesOf(kept, 'Unheld', isForced || undefined));
    await wake(entry, kept);
    return lifted.map((each) => ({ cluster: entry.name, ...each }));
  });
}

async function heldByAnotherName(fleet: Fleet, holds: Hold[], name: SourceName): Promise<Hold[]> {
  const spelt = holds.filter(({ source: key, kept }) =>
    kept.some(({ location }) => isSpelling(name.source, { key, location })),
  );
  if (spelt.length > 0) return spelt;
  const held = holds.flatMap(({ kept }) => kept);
  if (!held.some(({ location }) => location.endsWith(name.source))) return [];
  // Only a reader's spec tells whether the rest is a backend's prefix.
  const readers = (await readersIn(fleet)).filter(({ specKey }) => specKey === name.source);
  const locations = new Set(readers.map(({ source }) => source.location));
  return holds.filter(({ kept }) => kept.some(({ location }) => locations.has(location)));
}

/** Throws unless the name stands for exactly one source that is held. */
async function holdsNamed(fleet: Fleet, name: SourceName): Promise<(hold: Hold) => boolean> {
  const { source, backend } = name;
  const all = fleet.entries.flatMap(({ orders }) => orders.holds);
  const within = all.filter(
    (each) => each.backend.startsWith(backend) || backend.startsWith(each.backend),
  );
  const exact = within.filter((each) => each.source === source);
  const named = exact.length > 0 ? exact : await heldByAnotherName(fleet, within, name);
  const titles = (holds: Hold[]): string[] => [
    ...new Set(holds.map((each) => `${each.source} (${each.backend || 'any backend'})`)),
  ];
  if (named.length === 0)
    throw new InputError(`${source} is not held. Held: ${titles(all).join(', ') || 'nothing'}.`);
  if (titles(named.filter((each) => each.backend)).length > 1) {
    throw new InputError(
      `${source} may be ${titles(named).join(' or ')}. Give it in full, with --backend.`,
    );
  }
  return (hold) => named.some((each) => overlaps(each, hold));
}
