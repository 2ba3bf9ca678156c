// Gives a reader the version of a source that its cluster is to have.
import { RetryableError } from '../../shared/kit/errors.ts';
import {
  withoutFingerprint,
  type History,
  type Reading,
  type Source,
  type SourceRef,
} from '../../shared/kit/source.ts';
import { missing } from '../../shared/messages/key.ts';
import { readSource } from '../../shared/runtime/dependencies/source-reads.ts';
import type { Run } from '../../shared/runtime/reconcile/run.ts';
import type { Supply, SupplyOptions, Withheld } from './api.ts';
import { allowedVersion, type Allowance } from './holds-and-delays.ts';
import { noteMove } from './moves.ts';
import { answerRecalls } from './recall.ts';
import type { Asker, Sighting } from './sightings.ts';

/** The dependency gets the latest version, even if that is withheld, so that no check wakes the reader for it again. */
export async function supply<V>(
  asker: Asker,
  source: Source<V>,
  ref: SourceRef,
  options: SupplyOptions,
): Promise<Supply<V>> {
  const { run } = asker;
  const { location, reading, freshness, begun } = await readSource(run, source, ref, options);
  const { history } = source;
  if (!history) return { value: reading?.value };

  const { had, isRemade = false } = options;
  const latest = reading?.version ?? missing;
  if (reading?.mayLag) await refuseEarlier(run, history, { ref, latest }, options);
  const versionAt = async (time: number): Promise<string | undefined> =>
    withoutFingerprint(latest) ? history.versionAt?.(ref, time, run.signal) : undefined;
  const [track, version] = [history.trackOf(ref), shownBy(history, latest)];
  const sighting = {
    ...{ location, key: ref.key, track, latest, version, had, versionAt },
    ...{
      isGlobal: source.isGlobal ?? false,
      readAt: begun,
      wasWithheld: options.wasWithheld,
    },
  };
  await answerRecalls(run, history, ref, {
    location,
    track,
    latest: { revision: latest, version },
  });
  const allowance = withWindows(await allowedVersion(asker, sighting, isRemade), options);
  const recall = (revision: string): Promise<Reading<V> | undefined> =>
    history.recall(ref, revision, run.signal, freshness);
  const given = await give(run, { history, reading, recall }, sighting, allowance);
  const { revision } = given;
  if (had && revision && revision !== had) {
    const from = { revision: had, version: shownBy(history, had), since: options.hadSince };
    noteMove(run, { location, track, revision, version: shownBy(history, revision), from });
  }
  return given;
}

async function refuseEarlier(
  { signal }: Run,
  history: History<unknown>,
  { ref, latest }: { ref: SourceRef; latest: string },
  { had, hadSince = '' }: SupplyOptions,
): Promise<void> {
  if (had === undefined || had === latest) return;
  const than = { version: had, since: Date.parse(hadSince) || 0 };
  if (await history.isLater?.(ref, latest, than, signal)) return;
  throw new RetryableError(
    'BackendUnavailable',
    `The backend does not answer, and its replica of ${ref.key} may be older than the target. It will be tried again.`,
  );
}

interface Versions<V> {
  history: History<V>;
  /** Of the latest. */
  reading: Reading<V> | undefined;
  recall: (revision: string) => Promise<Reading<V> | undefined>;
}

async function give<V>(
  { audit }: Run,
  { history, reading, recall }: Versions<V>,
  { location, key, latest, had }: Sighting,
  allowance: Allowance,
): Promise<Supply<V>> {
  const { allowed = latest === missing ? latest : undefined, seenAt } = allowance;
  const shown = (revision: string): string => shownBy(history, revision);
  const waiting = allowed === latest ? undefined : { revision: latest, version: shown(latest) };
  const withheld = withheldBy(allowance, key, waiting);

  const given = waiting ? allowed && isOfStore(allowed) && (await recall(allowed)) : reading;
  if (waiting && !given) return { withheld, isUnavailable: true };
  // What was recalled has its fingerprint, which the allowed revision may lack.
  const revision = given ? given.version : latest;
  audit.noteSource({ source: location, from: had && shown(had), to: shown(revision) }, seenAt);
  const isPushed = isMovedByPush(allowance, had);
  return { withheld, isPushed, ...(given && { value: given.value, revision }) };
}

const isOfStore = (revision: string): boolean =>
  revision !== missing && withoutFingerprint(revision) !== '';

const shownBy = (history: History<unknown>, revision: string): string =>
  isOfStore(revision) ? history.shown(revision) : revision;

const isMovedByPush = ({ isPushed, allowed }: Allowance, had = missing): true | undefined =>
  (isPushed === true && allowed !== had) || undefined;

function withWindows(allowance: Allowance, { had, stays }: SupplyOptions): Allowance {
  const waits = stays && had !== undefined && allowance.allowed !== had && !allowance.isPushed;
  return waits ? { allowed: had, wait: { reason: 'Delayed' } } : allowance;
}

function withheldBy(
  { wait }: Allowance,
  key: string,
  waiting: Withheld['waiting'],
): Withheld | undefined {
  if (!wait) return undefined;
  const what = waiting?.revision === missing ? 'Its deletion' : `Version ${waiting?.version ?? ''}`;
  if (wait.reason === 'Delayed') {
    const message = `${key} has changed. ${what} waits for ${causeOf(wait)}.`;
    return { reason: wait.reason, until: wait.until, message, waiting };
  }
  const [state, fate] = wait.isRollback
    ? ['rolled back and held', 'is not delivered']
    : ['held', 'waits'];
  const message =
    wait.reason === 'Stopped'
      ? `The latest version of ${key} was ${wait.isRollback ? 'rolled back' : 'stopped'}. ${wait.cause} Put a good value in the store${wait.isRollback ? '' : ', or use outrigger rollback'}.`
      : `${key} is ${state} ${wait.by}.${waiting ? ` ${what} ${fate}.` : ''}`;
  return { reason: wait.reason, message, waiting };
}

function causeOf({ until, isForWave }: { until?: string; isForWave?: boolean }): string {
  if (until) return `the cluster's propagationDelay, until ${until}`;
  return isForWave ? "the cluster's wave" : 'a sync window';
}
