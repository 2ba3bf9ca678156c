// Asks a reader what its store has, as no person may read that.
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { Recalled } from '../../../extensions/rollout-policy/recall.ts';
import { InputError } from '../../generate/errors.ts';
import type { Entry } from '../entry.ts';
import type { Fleet } from '../fleet.ts';
import { scoutsAmong, type Reader } from '../readers.ts';
import { requestReconcile, until } from '../requests.ts';

/** After so long the next cluster is asked too. */
const patienceMs = 3000;
/** A worker's two answers are stored side by side. */
const lateAnswerMs = 2000;

export interface Asking {
  fleet: Fleet;
  signal: AbortSignal;
}

/** `peers` read one track of one location. With no version, it asks for the one before the latest. */
export async function recall(
  { fleet, signal }: Asking,
  peers: readonly Reader[],
  version?: string,
): Promise<Recalled> {
  const answered = new AbortController();
  const asking = AbortSignal.any([signal, answered.signal]);
  const scouts = scoutsAmong(peers).flatMap((reader) => {
    const entry = fleet.entries.find(({ name }) => name === reader.object.cluster);
    return entry ? { entry, reader } : [];
  });
  let cause =
    scouts.length > 0
      ? undefined
      : 'No reader in the clusters that answered refreshes from this source.';
  const answers = scouts.map(async ({ entry, reader }, index) => {
    await delay(index * patienceMs, undefined, { signal: asking });
    return ask(entry, reader, version, asking).catch((error: unknown) => {
      if (error instanceof InputError) cause ??= `${entry.name}: ${error.message}`;
      throw error;
    });
  });
  try {
    return await Promise.any(answers);
  } catch {
    throw new InputError(
      `No reader could find out which versions of ${peers[0]?.source.key ?? 'the source'} the store has. ${cause ?? 'Run: outrigger doctor'}`,
    );
  } finally {
    answered.abort();
  }
}

async function ask(
  entry: Entry,
  { object, source: { location, track = '' } }: Reader,
  version: string | undefined,
  signal: AbortSignal,
): Promise<Recalled> {
  const request = randomUUID();
  const result = await requestReconcile(entry, object, signal, {
    ...{ location, track, request, version },
  });
  if (!result) throw new InputError('It has not answered in time. Run: outrigger doctor');
  const answer = await until(
    async () => (await entry.answersTo(request, Recalled))[0],
    AbortSignal.any([signal, AbortSignal.timeout(lateAnswerMs)]),
  );
  if (answer) return answer;
  throw new InputError(`The reconcile of ${object.name} gave ${result.reason}: ${result.message}`);
}
