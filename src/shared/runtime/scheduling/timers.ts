import pLimit from 'p-limit';
import type { Wake } from '../../messages/cluster-message.ts';
import type { Timer } from '../dependencies/records.ts';
import type { Host } from '../ports.ts';

export type TimerRequest = Pick<Timer, 'key' | 'name' | 'round' | 'hops'> & { seconds: number };

/** More wait for the next heartbeat, earliest first. */
const maxReleased = 1000;

/** Sets a timer, in place of any of the same name. A wake-up for the old one will be ignored. */
export async function setTimer(host: Host, request: TimerRequest): Promise<void> {
  const timer = timerFor(host, request);
  await host.timers.put([timer]);
  if (isShort(host, request)) await send(host, timer);
}

/** Sets timers that ring at once. The caller must see to it that no chain of them can spin. */
export async function ringNow(
  host: Host,
  requests: readonly Omit<TimerRequest, 'seconds'>[],
): Promise<void> {
  const at = host.clock.now();
  const timers = requests.map((request) => ({ ...request, at, due: leaseEnd(host, at) }));
  await host.timers.put(timers);
  await host.queue.add(timers.map(wakeFor));
}

/** Sets a timer, unless one of the same name is running. */
export async function ensureTimer(host: Host, request: TimerRequest): Promise<void> {
  const timer = timerFor(host, request);
  if ((await host.timers.add(timer)) && isShort(host, request)) await send(host, timer);
}

/** Sends the timers that ring before the next heartbeat, each with the delay that it has left. */
export async function releaseTimers(host: Host): Promise<void> {
  const { clock, settings } = host;
  const timers = await host.timers.due(clock.now() + settings.heartbeatSeconds * 1000, maxReleased);
  await pLimit(10).map(timers, async (timer) => {
    await send(host, timer);
    // The row stays, as a lease, until a reconcile clears it: the wake-up could yet be lost.
    await host.timers.postpone(timer, leaseEnd(host, timer.at));
  });
}

/** Any wake-up of its name rings a timer that is due, or setting it anew could put it off for ever. */
export function rings(timer: Timer, wake: Wake, now: number): boolean {
  return wake.timer?.name === timer.name && (wake.timer.at === timer.at || timer.at <= now);
}

function isShort({ settings }: Host, { seconds }: TimerRequest): boolean {
  return seconds < settings.heartbeatSeconds;
}

function leaseEnd({ clock, settings }: Host, at: number): number {
  return Math.max(at, clock.now()) + settings.timerLeaseSeconds * 1000;
}

function timerFor(host: Host, request: TimerRequest): Timer {
  const { key, name, round, hops, seconds } = request;
  // A second at the least, so that no chain of timers can spin.
  const at = host.clock.now() + Math.round(Math.max(1, seconds) * 1000);
  return { key, name, round, hops, at, due: isShort(host, request) ? leaseEnd(host, at) : at };
}

function send({ queue, clock }: Host, timer: Timer): Promise<void> {
  return queue.addAfter(wakeFor(timer), (timer.at - clock.now()) / 1000);
}

function wakeFor({ key, name, at }: Timer): Wake {
  return { v: 1, type: 'wake', ...key, timer: { name, at } };
}
