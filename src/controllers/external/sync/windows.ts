import { Cron } from 'croner';
import { TerminalError } from '../../../shared/index.ts';
import { durationSeconds } from '../../../shared/util/duration.ts';
import type { SyncWindows } from '../kinds/sync.ts';
import { quoted } from '../text.ts';

/** Seconds until refreshes may be allowed: 0 if they are now, and Infinity if they never will be. */
export function secondsClosed({ kind, windows }: SyncWindows, now: number): number {
  const spans = windows.map(({ schedule, duration }, index) => {
    const length = durationSeconds(duration) * 1000;
    // The first opening that has not closed yet.
    const start = startAfter(schedule, Math.max(0, now - length), index);
    return { start, end: start + length };
  });
  const open = spans.filter(({ start }) => start <= now);
  const until =
    kind === 'allow'
      ? Math.min(...spans.map(({ start }) => start))
      : Math.max(...open.map(({ end }) => end));
  return Math.max(0, (until - now) / 1000);
}

function startAfter(schedule: string, time: number, index: number): number {
  try {
    const pattern = schedule === '@midnight' ? '@daily' : schedule;
    const cron = new Cron(pattern, { utcOffset: 0, sloppyRanges: true });
    return cron.nextRun(new Date(time))?.getTime() ?? Infinity;
  } catch {
    throw new TerminalError(
      'InvalidSpec',
      `spec.syncWindows.windows[${index}]: ${quoted(schedule)} is not a schedule. Write one such as "0 22 * * 1-5".`,
    );
  }
}
