// Tells when change events stop arriving: `notify` notes each one, and looks for the note of a change that a check found.
import * as z from 'zod';
import type { Cell, Scope } from '../../shared/runtime/cell.ts';
import type { Check } from '../../shared/runtime/dependencies/records.ts';
import type { RowKey } from './tables/table.ts';

/** When a source's last change event came. */
const LastEvent = z.object({ at: z.number() });

/** SQS delays a message no longer. */
const longestGraceSeconds = 900;

const keyOf = (topic: string): RowKey => ({ pk: `event#${topic}`, sk: 'last' });

export function noteEvent(
  { ledgerTable, clock, settings }: Cell,
  topics: readonly string[],
): Promise<void> {
  const at = clock.now();
  const expires = Math.ceil(at / 1000 + settings.rowLifetimeSeconds);
  return ledgerTable.write(
    [...new Set(topics)].map((topic) => ({ ...keyOf(topic), v: 1, at, expires })),
  );
}

/**
 * For a change that a check has found. Its event may be a little behind, so the question waits. It may
 * also have come already: since the readers last ran, or just before they were served the old value.
 */
export async function expectEvent(
  { post, clock, settings }: Scope,
  { topic, variant }: Check,
  version: string,
  readersRanAt: number,
): Promise<void> {
  const graceSeconds = Math.min(2 * settings.recheckSeconds, longestGraceSeconds);
  const expectsEventSince = Math.min(readersRanAt, clock.now() - graceSeconds * 1000);
  await post.fanOut({ topic, variant, version, fromCheck: true, expectsEventSince }, graceSeconds);
}

export async function countIfMissed(
  { ledgerTable, log, metrics }: Cell,
  topic: string,
  since: number,
): Promise<void> {
  const last = LastEvent.optional().parse(await ledgerTable.get(keyOf(topic)));
  if (last && last.at >= since) return;
  log.warn('No event came for a change', { topic });
  metrics.count('missed_events_total');
}
