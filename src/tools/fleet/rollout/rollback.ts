// Works out where a rollback takes each track of a source, and who has got there.
import type { HistoryEntry } from '../../../extensions/rollout-policy/history.ts';
import type { Hold } from '../../../extensions/rollout-policy/overrides.ts';
import { withoutFingerprint } from '../../../shared/kit/source.ts';
import { InputError } from '../../generate/errors.ts';
import type { Fleet } from '../fleet.ts';
import { byLine, lineOf, scoutsAmong, type Reader } from '../readers.ts';
import { traceOf, type Trace } from '../trace.ts';
import {
  commonVersion,
  hasGoneBackTo,
  lastGoodVersion,
  rejectedIn,
  versionMeant,
  type Past,
  type Version,
} from './earlier-version.ts';
import { eventsAt } from './history.ts';
import { recall, type Asking } from './recall.ts';
import { backendOf } from './sources.ts';
import { rolloutsOf } from './waves.ts';

/** Of one track of one location. The CLI's JSON, so fields may only be added. */
export interface Rollback {
  source: string;
  location: string;
  track?: string;
  /** The store's latest. */
  rejected: Version;
  to: Version;
}

type Source = Reader['source'];
type Line = { source: Source; peers: Reader[] };

const otherTracksMs = 15_000;

/** A view in brackets, such as that of a search, is of the current value. */
const isCurrent = ({ track = '' }: Source): boolean => track === '' || track.startsWith('(');

/** Tags have no version, and a spec that names one is to keep it. */
const canMove = ({ track = '', version }: Source): boolean =>
  track === '' ||
  (version === undefined ? !track.startsWith('(') : ![version, `uuid/${version}`].includes(track));

/** It changes nothing, and refuses unless every location has a version to go to. */
export async function planRollback(
  asking: Asking,
  readers: readonly Reader[],
  typed: string | undefined,
): Promise<Rollback[]> {
  const lines = byLine(readers).flatMap((peers) => {
    const [scout] = scoutsAmong(peers);
    return scout && canMove(scout.source) ? { source: scout.source, peers } : [];
  });
  const locations = [...Map.groupBy(lines, ({ source }) => source.location)];
  const plans = locations.map(async ([location, own]) =>
    planAt(asking, own, await eventsAt(asking.fleet, location), typed),
  );
  if (plans.length > 0) return (await Promise.all(plans)).flat();
  throw new InputError(
    `No reader takes new versions of ${readers[0]?.source.location ?? 'the source'}, so none can be rolled back. Each reader is suspended, does not refresh, names a version, or reads something that has no versions.`,
  );
}

/** A stage or a label goes along with the current value if it is on the version that is rejected. */
async function planAt(
  asking: Asking,
  lines: Line[],
  events: HistoryEntry[],
  typed: string | undefined,
): Promise<Rollback[]> {
  const lead =
    lines.find(({ source }) => !source.track) ?? lines.find(({ source }) => isCurrent(source));
  if (!lead) return Promise.all(lines.map((line) => planLine(asking, line, events, typed)));
  const main = await planLine(asking, lead, events, typed);
  // One that cannot be asked must not keep the rest on a bad version. It is named as `Fixed`.
  const signal = AbortSignal.any([asking.signal, AbortSignal.timeout(otherTracksMs)]);
  const others = lines
    .filter((line) => line !== lead)
    .map(({ source, peers }) =>
      recall({ ...asking, signal }, peers, main.to.version).then(
        ({ latest, found }) =>
          found && latest.version === main.rejected.version
            ? rollbackOf(source, latest, found)
            : [],
        () => [],
      ),
    );
  return [main, ...(await Promise.all(others)).flat()];
}

const rollbackOf = ({ key, location, track }: Source, latest: Version, to: Version): Rollback => ({
  ...{ source: key, location, track },
  ...{ rejected: commonVersion(latest), to: commonVersion(to) },
});

async function planLine(
  asking: Asking,
  { source, peers }: Line,
  events: HistoryEntry[],
  typed: string | undefined,
): Promise<Rollback> {
  const holds = asking.fleet.entries.flatMap(({ orders }) => orders.holds);
  const [{ latest, found: before }, rollouts] = await Promise.all([
    recall(asking, peers),
    rolloutsOf(asking.fleet, [source]),
  ]);
  const store = backendOf(source.location);
  const name = `${source.key}${source.track ? `@${source.track}` : ''} (${source.location})`;
  const noOld = `${store} keeps no old version of ${name}`;
  if (!withoutFingerprint(latest.revision)) throw new InputError(`${noOld}. ${correctIt}`);

  const barred = [
    ...holds.flatMap((hold) => rejectedBy(hold, source)),
    ...rollouts.flatMap(({ rollout }) => rollout.stopped.map(({ revision }) => revision)),
  ];
  const own = events.filter(({ track = '' }) => track === (source.track ?? ''));
  const past = { events: own, readers: peers, barred };
  const find = async (version: string): Promise<Version | undefined> =>
    version === before?.version ? before : (await recall(asking, peers, version)).found;

  if (typed !== undefined) {
    const version = versionMeant(typed, past);
    if (version === latest.version)
      throw new InputError(
        `${version} is the latest version of ${name}. To deliver it, run outrigger push.`,
      );
    const found = await find(version);
    if (found) return rollbackOf(source, latest, found);
    throw new InputError(
      `${store} has no version ${version} of ${name} that can be read. See: outrigger history`,
    );
  }
  const standing = standingTarget(asking.fleet, source, commonVersion(latest));
  const wanted = defaultTarget(name, { latest: commonVersion(latest), before, standing }, past);
  const found = wanted && (await find(wanted.version));
  // A key that was made anew may have another value under the same number.
  if (found && commonVersion(found).revision === wanted.revision)
    return rollbackOf(source, latest, found);
  const why = wanted
    ? `: ${wanted.version}, which readers had, cannot be read`
    : ` that is known to be the good one before ${latest.version}`;
  throw new InputError(`${noOld}${why}. ${correctIt} If the store has another, give --to.`);
}

const correctIt = 'Correct the value in the store, then run outrigger push.';

export const rejectedBy = (
  { rejected = [] }: Hold,
  line: Pick<Source, 'location' | 'track'>,
): string[] =>
  rejected.filter((each) => lineOf(each) === lineOf(line)).map(({ revision }) => revision);

/** Where a rollback that is in force has gone, unless only some clusters stayed behind for an earlier fault. */
function standingTarget({ entries }: Fleet, source: Source, latest: Version): Version | undefined {
  const holds = entries.flatMap(
    ({ orders }) => orders.holds.find((hold) => rejectedBy(hold, source).length > 0) ?? [],
  );
  const isEverywhere = holds.length === entries.length;
  return holds
    .filter((hold) => isEverywhere || rejectedBy(hold, source).includes(latest.revision))
    .toSorted((a, b) => b.time.localeCompare(a.time))
    .flatMap(({ kept }) => kept.filter((each) => lineOf(each) === lineOf(source)))
    .map(commonVersion)
    .at(0);
}

function defaultTarget(
  name: string,
  { latest, before, standing }: { latest: Version; before?: Version; standing?: Version },
  past: Past,
): Version | undefined {
  if (standing ? standing.revision === latest.revision : hasGoneBackTo(latest, past)) {
    throw new InputError(
      `The store has itself gone back to version ${latest.version} of ${name}. To deliver that version, run outrigger push. To go further back, give --to.`,
    );
  }
  const ofStore = before && commonVersion(before);
  const isRejected = ofStore && rejectedIn(past).has(ofStore.revision);
  return standing ?? lastGoodVersion(latest, past) ?? (isRejected ? undefined : ofStore);
}

/** A reader that the rollback does not move is `Fixed`, unless it has the version anyway. */
export function traceOfRollback(plan: readonly Rollback[], readers: readonly Reader[]): Trace[] {
  return traceOf(readers).flatMap((trace, index) => {
    const { follows, isSuspended } = readers[index] ?? {};
    // Tags have no version to go back to.
    if (trace.version === undefined && trace.track?.startsWith('(')) return [];
    const moves = follows && plan.some((each) => lineOf(each) === lineOf(trace));
    return moves || isSuspended || isRolledBack(plan, trace) ? trace : { ...trace, state: 'Fixed' };
  });
}

export function isRolledBack(plan: readonly Rollback[], trace: Trace): boolean {
  const own =
    plan.find((each) => lineOf(each) === lineOf(trace)) ??
    plan.find(({ location }) => location === trace.location);
  return own !== undefined && own.to.version === trace.version;
}
