// Tells when change events stop arriving: `notify` notes each one, and looks for the note of a change that a check found.
import * as z from 'zod';
import type { Cell } from './cell.ts';
import { lastEventKey, ledgerRows } from './tables/rows.ts';

/** When a source's last change event came. */
const LastEvent = z.object({ at: z.number() });

export function noteEvent(cell: Cell, topics: readonly string[]): Promise<void> {
  const { table, row, clock } = ledgerRows(cell);
  return table.write(
    [...new Set(topics)].map((topic) => row(lastEventKey(topic), { at: clock.now() })),
  );
}

export async function countIfMissed(
  { ledgerTable, log, metrics }: Cell,
  topic: string,
  since: number,
): Promise<void> {
  const last = LastEvent.optional().parse(await ledgerTable.get(lastEventKey(topic)));
  if (last && last.at >= since) return;
  log.warn('No event came for a change', { topic });
  metrics.count('missed_events_total');
}
