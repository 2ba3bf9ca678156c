// Waits for a version on its way through the fleet, and for the reconciles that are running.
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { keyText, type Key } from '../../../shared/messages/key.ts';
import { sourceTopic } from '../../../shared/runtime/dependencies/topics.ts';
import { functionSettings } from '../../build/infrastructure.ts';
import { InputError } from '../../generate/errors.ts';
import { isInCell, type CellEntry } from '../cell-entry.ts';
import type { Entry } from '../entry.ts';
import type { Fleet } from '../fleet.ts';
import { lineOf, readersIn, scoutsAmong, type Reader } from '../readers.ts';
import { passBarrier, requestReconcile, until, bareKey } from '../requests.ts';
import type { Trace } from '../trace.ts';

export type Pick = (all: Reader[]) => Reader[];

/** How long the other clusters have, once one has answered. */
const stragglerMs = 10_000;
const slowestMs = 5000;

interface Look {
  seconds: number;
  /** One answer in each group is enough. Default: each track of a location is one. */
  groupOf?: (reader: Reader) => string;
}

/**
 * Has one reader in each cluster look at the backend, as the change may not have been announced yet.
 * Gives the readers as they are then.
 */
export async function refreshed(
  fleet: Fleet,
  readers: readonly Reader[],
  pick: Pick,
  { seconds, groupOf = ({ source }) => lineOf(source) }: Look,
): Promise<Reader[]> {
  const scouts = scoutsAmong(readers);
  const unseen = new Set(scouts.map((each) => groupOf(each)));
  const patience = new AbortController();
  const signal = AbortSignal.any([patience.signal, AbortSignal.timeout(seconds * 1000)]);
  const send = async (entry: Entry, scout: Reader): Promise<void> => {
    const answer = await requestReconcile(entry, scout.object, signal);
    if (answer && unseen.delete(groupOf(scout)) && unseen.size === 0)
      setTimeout(() => patience.abort(), stragglerMs).unref();
  };
  await Promise.all(
    fleet.entries.flatMap((entry) =>
      scouts
        .filter(({ object }) => object.cluster === entry.name)
        .map((scout) => send(entry, scout)),
    ),
  );
  if (unseen.size === 0) return pick(await readersIn(fleet));
  throw new InputError(
    'No reconcile has looked at the backend in time, so its latest version is not known. Run: outrigger doctor',
  );
}

export interface Following {
  pick: Pick;
  /** Gives those to wait for. */
  trace: (readers: Reader[]) => Trace[];
  isDone: (each: Trace) => boolean;
  signal: AbortSignal;
  /** Hears of each look, and says whether to give up. */
  onLook(trace: Trace[], readers: Reader[]): Promise<boolean>;
}

/** Until every reader is done, or the signal aborts. Only the clusters that lag are asked again. */
export async function follow(
  fleet: Fleet,
  first: Reader[],
  following: Following,
): Promise<Trace[]> {
  let readers = first;
  const shown = (): Trace[] => following.trace(readers);
  await until(
    async () => {
      const lagging = new Set(
        shown().flatMap((each) => (following.isDone(each) ? [] : each.cluster)),
      );
      const again = await readersIn(
        fleet,
        fleet.entries.filter(({ name }) => lagging.has(name)),
      );
      const all = [
        ...readers.filter(({ object }) => !lagging.has(object.cluster)),
        ...following.pick(again),
      ];
      readers = all.toSorted((a, b) => a.object.cluster.localeCompare(b.object.cluster));
      const trace = shown();
      return (await following.onLook(trace, readers)) || trace.every(following.isDone) || undefined;
    },
    following.signal,
    slowestMs,
  );
  return shown();
}

const requestsAtOnce = 50;

const unconfirmed = new InputError(
  "The change is stored, but the cluster's process has not confirmed it. It takes effect there once the process answers again.",
);

/**
 * Returns once no reconcile of a source's readers can still be running that began before now, and so
 * knows nothing of a new override. An object has one reconcile at a time, so the answer to a new request
 * shows that. Failing an answer, so does the functions' timeout.
 */
export async function outlastReconciles(
  fleet: Fleet,
  readers: readonly Reader[],
  locations: readonly string[],
): Promise<void> {
  const timeoutMs = functionSettings.timeoutSeconds * 1000;
  const signal = AbortSignal.timeout(timeoutMs);
  const limit = pLimit(requestsAtOnce);

  // The ledger also knows of those whose cluster did not answer, and of those with no status yet.
  const keysIn = async (entry: CellEntry): Promise<Key[]> => {
    const recorded = await entry.read(({ dependencies }) =>
      Promise.all(locations.map((location) => dependencies.all(sourceTopic(location)))),
    );
    const own = readers.filter(({ object }) => object.cluster === entry.name);
    const keys = [...own, ...recorded.flat().map(({ key }) => key)].map(({ object }) =>
      bareKey(object),
    );
    return [...new Map(keys.map((key) => [keyText(key), key])).values()];
  };
  const ask = async (entry: Entry): Promise<void> => {
    // Unlike a function, a process that does not answer may go on with the settings that it has.
    if (!isInCell(entry) || entry.host === 'worker') {
      await fleet.ask(
        async () => ((await passBarrier(entry, signal)) ? [] : Promise.reject(unconfirmed)),
        [entry],
      );
      return;
    }
    await limit.map(await keysIn(entry), async (key) => {
      if (!signal.aborted) await requestReconcile(entry, key, signal);
    });
  };
  const results = await Promise.allSettled(fleet.entries.map(ask));
  if (results.every(({ status }) => status === 'fulfilled')) return;
  await delay(timeoutMs, undefined, { signal }).catch(() => undefined);
}
