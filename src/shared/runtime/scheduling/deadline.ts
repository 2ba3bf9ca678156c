import { setMaxListeners } from 'node:events';
import { RetryableError } from '../../kit/errors.ts';
import type { Clock } from '../../util/system.ts';

/** Work that can go on in another message does so after this long, so that fresh changes get their turn. */
export const turnMs = 2000;

/** An invocation's time, in stages, so that what runs out of it can still be reported and retried. */
export interface Deadline {
  /** Nothing was read for the invocation before this time. */
  startedAt: number;
  /** Ends version checks, in time to act on what they found. */
  checks: AbortSignal;
  /** Ends the controllers' work. */
  work: AbortSignal;
  /** Ends writes of status. What is left after it belongs to the ledger and the queues. */
  report: AbortSignal;
  /** Ends the wait for anything, so that the rest of the batch can still be acknowledged. */
  end: AbortSignal;
  /** For when the invocation returns. It ends the last stage, and with it any call still under way. */
  close(): void;
}

export function startDeadline(clock: Clock, remainingMs: number, reserveMs: number): Deadline {
  const reason = new RetryableError('Timeout', 'The reconcile ran out of time.');
  const cancels: (() => void)[] = [];
  const last = new AbortController();
  const abortIn = (ms: number, stage = new AbortController()): AbortSignal => {
    // A whole batch's calls listen to it.
    setMaxListeners(0, stage.signal);
    cancels.push(clock.after(Math.max(0, ms), () => stage.abort(reason)));
    return stage.signal;
  };
  return {
    startedAt: clock.now(),
    checks: abortIn((remainingMs - reserveMs) * (2 / 3)),
    work: abortIn(remainingMs - reserveMs),
    report: abortIn(remainingMs - reserveMs / 2),
    end: abortIn(remainingMs - reserveMs / 10, last),
    close() {
      cancels.forEach((cancel) => cancel());
      last.abort(reason);
    },
  };
}
