import pLimit from 'p-limit';
import { retrySeconds } from '../../util/waiting.ts';
import { isOfKind, type Key } from '../../messages/key.ts';
import type { App } from '../../kit/app.ts';
import type { Scope } from '../cell.ts';
import type { Timer } from '../dependencies/records.ts';
import { ringNow, setTimer } from './timers.ts';

/** The length of a chain at which Lambda's own guard, which is off, would cut it. */
const unpacedHops = 16;

/**
 * Wakes the controllers of the objects that a pass asked for. Each wake-up is a timer, so that many
 * for one reader come to one pass. A long chain is probably a loop, and backs off like a failure.
 */
export async function enqueue(
  scope: Scope,
  app: App,
  keys: readonly Key[],
  dueTimers: readonly Timer[],
): Promise<void> {
  const readers = keys.flatMap((object) =>
    app.controllers
      .filter(({ kind }) => isOfKind(object, kind))
      .map(({ name }) => ({ controller: name, object })),
  );
  if (readers.length === 0) return;
  const hops = Math.max(0, ...dueTimers.map((timer) => timer.hops ?? 0)) + 1;
  if (hops <= unpacedHops) {
    return ringNow(
      scope,
      readers.map((reader) => ({ reader, name: 'enqueued', hops })),
    );
  }
  scope.log.warn('Slowing a chain of passes that enqueue each other', { hops });
  const seconds = retrySeconds(scope, hops - unpacedHops);
  await pLimit(10).map(readers, (reader) =>
    setTimer(scope, { reader, name: 'paced', hops, seconds }),
  );
}

/** A timer that another pass has set anew since this one began stays, and brings one more. */
export async function clearEnqueued({ ledger }: Scope, dueTimers: readonly Timer[]): Promise<void> {
  const answered = dueTimers.filter(({ hops }) => hops !== undefined);
  await Promise.all(answered.map((timer) => ledger.deleteTimerIfSame(timer)));
}
