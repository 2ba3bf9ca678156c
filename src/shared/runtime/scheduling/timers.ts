import pLimit from 'p-limit';
import type { Wake } from '../../messages/cluster-message.ts';
import type { Scope } from '../cell.ts';
import type { Timer } from '../dependencies/records.ts';

export type TimerRequest = Pick<Timer, 'reader' | 'name' | 'round' | 'hops'> & { seconds: number };

/** More wait for the next heartbeat, earliest first. */
const maxReleased = 1000;

/** Sets a timer, in place of any of the same name. A wake-up for the old one will be ignored. */
export async function setTimer(scope: Scope, request: TimerRequest): Promise<void> {
  const timer = timerFor(scope, request);
  await scope.ledger.putTimers([timer]);
  if (isShort(scope, request)) await send(scope, timer);
}

/** Sets timers that ring at once. The caller must see to it that no chain of them can spin. */
export async function ringNow(
  scope: Scope,
  requests: readonly Omit<TimerRequest, 'seconds'>[],
): Promise<void> {
  const at = scope.clock.now();
  const timers = requests.map((request) => ({ ...request, at, due: leaseEnd(scope, at) }));
  await scope.ledger.putTimers(timers);
  await scope.post.now(timers.map(wakeFor));
}

/** Sets a timer, unless one of the same name is running. */
export async function ensureTimer(scope: Scope, request: TimerRequest): Promise<void> {
  const timer = timerFor(scope, request);
  if ((await scope.ledger.addTimer(timer)) && isShort(scope, request)) await send(scope, timer);
}

/** Sends the timers that ring before the next heartbeat, each with the delay that it has left. */
export async function releaseTimers(scope: Scope): Promise<void> {
  const { ledger, clock, settings } = scope;
  const timers = await ledger.dueTimers(
    clock.now() + settings.heartbeatSeconds * 1000,
    maxReleased,
  );
  await pLimit(10).map(timers, async (timer) => {
    await send(scope, timer);
    // The row stays, as a lease, until a pass clears it: the wake-up could yet be lost.
    await ledger.postponeTimer(timer, leaseEnd(scope, timer.at));
  });
}

function isShort({ settings }: Scope, { seconds }: TimerRequest): boolean {
  return seconds < settings.heartbeatSeconds;
}

function leaseEnd({ clock, settings }: Scope, at: number): number {
  return Math.max(at, clock.now()) + settings.timerLeaseSeconds * 1000;
}

function timerFor(scope: Scope, request: TimerRequest): Timer {
  const { reader, name, round, hops, seconds } = request;
  // A second at the least, so that no chain of timers can spin.
  const at = scope.clock.now() + Math.round(Math.max(1, seconds) * 1000);
  return { reader, name, round, hops, at, due: isShort(scope, request) ? leaseEnd(scope, at) : at };
}

function send({ post, clock }: Scope, timer: Timer): Promise<void> {
  return post.later(wakeFor(timer), (timer.at - clock.now()) / 1000);
}

function wakeFor({ reader, name, at }: Timer): Wake {
  return { v: 1, type: 'wake', ...reader, timer: { name, at } };
}
