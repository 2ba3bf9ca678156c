// Who has which version of which source, as their statuses say.
import { withoutFingerprint } from '../../shared/kit/source.ts';
import type { SourceInUse } from '../../controllers/external/kinds/sync.ts';
import { targetOf as targetIn } from '../../controllers/external/reader-view.ts';
import { versionUnavailable } from '../../controllers/external/sync/source-versions.ts';
import { suspensionOf } from '../../shared/runtime/suspensions.ts';
import type { Entry } from './entry.ts';
import type { Fleet } from './fleet.ts';
import { summariesIn, type SummaryIn } from './summaries.ts';
import { syncKinds, type ObjectStatus } from './summary.ts';

/** One object's use of one source. */
export interface Reader {
  object: ObjectStatus;
  /** Such as `Secret/db`. */
  target?: string;
  source: SourceInUse & { location: string };
  /** The key as the spec writes it, if the backend adds a prefix. */
  specKey?: string;
  /** It takes new versions by itself. */
  follows: boolean;
  isSuspended: boolean;
}

export function readersIn(fleet: Fleet, among = fleet.entries): Promise<Reader[]> {
  const query = { kinds: syncKinds, namespace: fleet.options.namespace };
  return fleet.ask(
    async (entry) =>
      (await summariesIn(fleet, entry, query)).flatMap((each) => readersOf(entry, each)),
    among,
  );
}

function readersOf({ orders }: Entry, summary: SummaryIn): Reader[] {
  const { object, sources = [], follows } = summary;
  // After any other failure, what was withheld before it is old news.
  const isTold = object.ready === 'True' || object.reason === versionUnavailable;
  const common = {
    object,
    target: targetOf(summary),
    follows,
    isSuspended: (suspensionOf(orders) ?? suspensionOf(orders, object)) !== undefined,
  };
  const specKeys = new Map(summary.specKeys);
  const distinct = new Map(sources.map((source) => [lineOf(source), source]));
  return [...distinct.values()].flatMap(({ location, withheld, ...source }) =>
    location === undefined
      ? []
      : {
          ...common,
          specKey: specKeys.get(source.key),
          source: { ...source, location, withheld: isTold ? withheld : undefined },
        },
  );
}

export const targetOf = ({ object, binding }: SummaryIn): string | undefined =>
  targetIn(object.kind, binding);

export const lineOf = ({ location, track = '' }: Pick<SourceInUse, 'location' | 'track'>): string =>
  JSON.stringify([location, track]);

export const byLine = (readers: readonly Reader[]): Reader[][] =>
  Array.from(Map.groupBy(readers, ({ source }) => lineOf(source)).values());

export const bySince = (a: Reader, b: Reader): number =>
  (a.source.since ?? '').localeCompare(b.source.since ?? '');

/** For each cluster and track, the reader to send to the store. One that fails might not get as far. */
export function scoutsAmong(readers: readonly Reader[]): Reader[] {
  const rank = ({ object }: Reader): number => Number(object.ready === 'True');
  const able = readers
    .filter(({ follows, isSuspended }) => follows && !isSuspended)
    .toSorted((a, b) => rank(b) - rank(a));
  const groups = Map.groupBy(able, ({ object, source }) => object.cluster + lineOf(source));
  return [...groups.values()].flatMap((group) => group.slice(0, 1));
}

/** The latest version that a reader knows of. */
export function newestOf({
  source: { revision, version, withheld },
  follows,
}: Reader): { revision: string; version?: string } | undefined {
  if (withheld?.waiting) return withheld.waiting;
  return follows && revision !== undefined ? { revision, version } : undefined;
}

/** As every cluster knows it, where the store has versions. */
export const commonRevision = (revision: string): string =>
  withoutFingerprint(revision) || revision;

/** With revisions as every cluster knows them, where the store has versions. */
export function forAnyCluster(reader: Reader): Reader {
  const { revision, withheld } = reader.source;
  const waiting = withheld?.waiting && {
    ...withheld.waiting,
    revision: commonRevision(withheld.waiting.revision),
  };
  const source = {
    ...reader.source,
    revision: revision && commonRevision(revision),
    withheld: withheld && { ...withheld, waiting },
  };
  return { ...reader, source };
}
