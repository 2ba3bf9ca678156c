// How far a source's latest version has spread.
import type { Key } from '../../shared/messages/key.ts';
import { forAnyCluster, lineOf, type Reader } from './readers.ts';
import { bareKey } from './requests.ts';

/** A reader that is `Fixed` may have an older version, and its spec says to keep that. */
export type State =
  | 'Current'
  | 'Behind'
  | 'Delayed'
  | 'Held'
  | 'Stopped'
  | 'Suspended'
  | 'Failing'
  | 'Fixed';

/** The CLI's JSON, so fields may only be added. */
export interface Trace
  extends Key, Pick<Reader['source'], 'location' | 'track' | 'version' | 'since'> {
  cluster: string;
  target?: string;
  source: string;
  state: State;
  /** The version that it lacks, if that is known. */
  latest?: string;
  until?: string;
  message?: string;
}

type Version = Pick<Reader['source'], 'revision' | 'version'>;

export function traceOf(given: readonly Reader[]): Trace[] {
  const readers = given.map(forAnyCluster);
  const following = Map.groupBy(
    readers.filter(({ follows }) => follows),
    (each) => comparableOf(each),
  );
  const latest = new Map(Array.from(following, ([id, peers]) => [id, latestAmong(peers)]));
  return readers.map((reader) => {
    const { cluster, message, ready } = reader.object;
    const { key, location, track, version, since, withheld } = reader.source;
    const { state, newest, isLatest } = compared(reader, latest);
    const doubt = state === 'Fixed' && !newest ? latestUnknown : undefined;
    return {
      cluster,
      ...bareKey(reader.object),
      target: reader.target,
      source: key,
      location,
      track,
      version,
      since,
      state,
      latest: isLatest ? undefined : newest?.version,
      until: withheld?.until,
      message: withheld?.message ?? (ready === 'False' ? message : doubt),
    };
  });
}

function compared(
  reader: Reader,
  latest: ReadonlyMap<string, Version | undefined>,
): { state: State; newest: Version | undefined; isLatest: boolean } {
  const { track, version, revision } = reader.source;
  const own = latest.get(comparableOf(reader));
  const hasOwn = revision !== undefined && revision === own?.revision;
  // To have the latest of a pinned version is to have that version for ever.
  const isPinned = hasOwn && pinsVersion(track);
  const newest = isPinned ? latest.get(comparableOf(reader, '')) : own;
  const isLatest = isPinned ? version === newest?.version : hasOwn;
  const follows = reader.follows && !isPinned;
  return { state: stateOf({ ...reader, follows }, isLatest), newest, isLatest };
}

const latestUnknown = 'No reader refreshes from this source, so the latest version is not known.';

/** A view in brackets is no value, and the pending stage is ahead of the current one. */
const pinsVersion = (track = ''): boolean =>
  !['', 'AWSPENDING'].includes(track) && !track.startsWith('(');

/** Whether a reader has the latest version. */
export const hasArrived = ({ state, latest }: Trace): boolean =>
  state === 'Current' || (state === 'Held' && latest === undefined);

/** Where a backend keeps no versions, each cluster has digests of its own. */
export const comparableOf = ({ source, object }: Reader, track = source.track): string =>
  lineOf({ ...source, track }) + (source.revision?.startsWith('~') ? object.cluster : '');

/** The backend is not asked. A version that only waits is the latest, and else the last to have appeared. */
function latestAmong(peers: readonly Reader[]): Version | undefined {
  const sources = peers.map(({ source }) => source);
  const waiting = sources.flatMap(({ withheld }) => withheld?.waiting ?? []);
  const inOrder = sources
    .filter(({ revision }) => revision)
    .toSorted((a, b) => (a.since ?? '').localeCompare(b.since ?? ''));
  const firsts = Array.from(
    Map.groupBy(inOrder, ({ revision }) => revision).values(),
    ([first]) => first,
  );
  const isHad = ({ revision }: Version): boolean =>
    firsts.some((each) => each?.revision === revision);
  const newest = firsts.at(-1);
  // A cluster that has a version is not waiting for it, so one that waits knows of a later.
  const awaited = sources.find(
    ({ revision, withheld }) => revision === newest?.revision && withheld?.waiting,
  );
  return waiting.find((each) => !isHad(each)) ?? awaited?.withheld?.waiting ?? newest;
}

function stateOf({ object, source, follows, isSuspended }: Reader, isLatest: boolean): State {
  if (source.withheld && !isSuspended && (follows || isLatest)) return source.withheld.reason;
  if (object.ready === 'False') return 'Failing';
  if (isLatest) return 'Current';
  if (isSuspended) return 'Suspended';
  return follows ? 'Behind' : 'Fixed';
}
