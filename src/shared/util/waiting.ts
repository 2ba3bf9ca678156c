import type { Clock, Random } from './system.ts';

/** Resolves after the delay, or as soon as the signal aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel();
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const cancel = clock.after(ms, finish);
    if (signal?.aborted) finish();
    else signal?.addEventListener('abort', finish);
  });
}

/** Stops waiting for work when the signal aborts, even if the work pays the signal no heed. */
export async function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const giveUp = (): void => reject(signal.reason);
  signal.addEventListener('abort', giveUp);
  try {
    return await Promise.race([work(), aborted]);
  } finally {
    signal.removeEventListener('abort', giveUp);
  }
}

/** Doubles with each failure up to a cap, less up to a fifth so that neighbours drift apart. */
export function backOff(failures: number, first: number, cap: number, random: Random): number {
  return Math.min(cap, first * 2 ** (failures - 1)) * (1 - random.fraction() / 5);
}

interface Retrier {
  settings: { firstRetrySeconds: number; longestRetrySeconds: number };
  random: Random;
}

export function retrySeconds({ settings, random }: Retrier, failures: number): number {
  return backOff(failures, settings.firstRetrySeconds, settings.longestRetrySeconds, random);
}

/**
 * Like `Promise.all`, but fails only once all the work has ended, and with the first failure in
 * order. So no work outlives its message, and the same failures always give the same error.
 */
export async function finishAll<T>(work: readonly Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(work);
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
