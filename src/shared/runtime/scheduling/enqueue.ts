import pLimit from 'p-limit';
import type { App } from '../../kit/declarations.ts';
import { isOfKind, type Key } from '../../messages/key.ts';
import { retrySeconds } from '../../util/waiting.ts';
import type { Timer } from '../dependencies/records.ts';
import type { Host } from '../ports.ts';
import { ringNow, setTimer } from './timers.ts';

/** The length of a chain at which Lambda's own guard, which is off, would cut it. */
const unpacedHops = 16;

/**
 * Wakes the controllers of the objects that a reconcile asked for. Each wake-up is a timer, so that many
 * for one key come to one reconcile. A long chain is probably a loop, and backs off like a failure.
 */
export async function enqueue(
  host: Host,
  app: App,
  objects: readonly Key[],
  dueTimers: readonly Timer[],
): Promise<void> {
  const keys = objects.flatMap((object) =>
    app.controllers
      .filter(({ kind }) => isOfKind(object, kind))
      .map(({ name }) => ({ controller: name, object })),
  );
  if (keys.length === 0) return;
  const hops = Math.max(0, ...dueTimers.map((timer) => timer.hops ?? 0)) + 1;
  const timers = keys.map((key) => ({ key, name: 'enqueued', hops }));
  if (hops <= unpacedHops) return ringNow(host, timers);
  host.log.warn('Slowing a chain of reconciles that enqueue each other', { hops });
  const seconds = retrySeconds(host, hops - unpacedHops);
  await pLimit(10).map(keys, (key) => setTimer(host, { key, name: 'paced', hops, seconds }));
}
