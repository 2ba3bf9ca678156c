import { loggable } from '../../shared/kube/errors.ts';
import { errorName } from '../../shared/util/errors.ts';
import type { System } from '../../shared/util/system.ts';
import { backOff, sleep } from '../../shared/util/waiting.ts';

const [firstRetryMs, longestRetryMs] = [250, 5000];

/** Does some work until it succeeds, or the signal aborts. It logs each new cause once, after `failure`. */
export async function retrying<T>(
  { clock, random, log }: System,
  failure: string,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T | undefined> {
  let last: unknown;
  for (let failures = 1; !signal.aborted; failures++) {
    const [result] = await Promise.allSettled([work()]);
    if (result.status === 'fulfilled') return result.value;
    const { cause } = loggable(result.reason);
    if (cause !== last && errorName(result.reason) !== 'AbortError') log.warn(failure, { cause });
    last = cause;
    await sleep(clock, backOff(failures, firstRetryMs, longestRetryMs, random), signal);
  }
  return undefined;
}
