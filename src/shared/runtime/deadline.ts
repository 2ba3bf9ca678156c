import type { Clock } from '../host/host.ts';
import { RetryableError } from './failure.ts';

/** An invocation's time, in stages, so that what runs out of it can still be reported and retried. */
export interface Deadline {
  /** Ends the controllers' work. */
  work: AbortSignal;
  /** Ends writes of status. What is left after it belongs to the ledger and the queues. */
  report: AbortSignal;
  cancel(): void;
}

export function startDeadline(clock: Clock, remainingMs: number, reserveMs: number): Deadline {
  const work = new AbortController();
  const report = new AbortController();
  const reason = new RetryableError('Timeout', 'The pass ran out of time.');
  const cancels = [
    clock.after(Math.max(0, remainingMs - reserveMs), () => work.abort(reason)),
    clock.after(Math.max(0, remainingMs - reserveMs / 2), () => report.abort(reason)),
  ];
  return {
    work: work.signal,
    report: report.signal,
    cancel: () => cancels.forEach((cancel) => cancel()),
  };
}
