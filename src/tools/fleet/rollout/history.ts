// Reads a source's history, and adds to it what people have done.
import {
  addToHistory,
  historyOf,
  type HistoryEntry,
} from '../../../extensions/rollout-policy/history.ts';
import { cellState } from '../../../hosts/cell/tables/records.ts';
import type { Signed } from '../../../shared/runtime/suspensions.ts';
import { finishAll } from '../../../shared/util/waiting.ts';
import { messageOf } from '../../generate/errors.ts';
import { isInCell } from '../cell-entry.ts';
import { attempt, type Cell } from '../cell.ts';
import type { Entry } from '../entry.ts';
import type { Fleet } from '../fleet.ts';

/** Of all the fleet's cells, the oldest first, with clusters named as the commands name them. */
export async function eventsAt(fleet: Fleet, location: string): Promise<HistoryEntry[]> {
  const ofCells = fleet.cells.map(async (cell) => {
    const stored = historyOf(cellState(cell.tables), location);
    const names = new Map(fleet.clustersOf(cell).map(({ ownName, name }) => [ownName, name]));
    return Array.from((await attempt('read the history', stored.all())).values(), (event) => ({
      ...event,
      clusters: event.clusters.map((each) => names.get(each) ?? each),
    }));
  });
  return (await Promise.all(ofCells)).flat().sort(byTime);
}

export const byTime = (a: { time: string }, b: { time: string }): number =>
  Date.parse(a.time) - Date.parse(b.time);

/** What a command has done to one track of a source, in one cluster. */
export type Change = Omit<HistoryEntry, keyof Signed | 'clusters'> & { location: string };

/** As `Fleet.write`. Whatever `work` tells of goes on record, even if another cluster fails. */
export async function writeOnRecord<T>(
  fleet: Fleet,
  { by, reason }: Signed,
  work: (entry: Entry, record: (changes: Change[]) => void) => Promise<T[]>,
  among = fleet.entries,
): Promise<T[]> {
  // Before any reader can move, so that the history has the cause before its effects.
  const time = new Date().toISOString();
  const made: { cell: Cell; cluster: string; change: Change }[] = [];
  const recordIn = (entry: Entry) => (changes: Change[]) => {
    if (isInCell(entry))
      made.push(...changes.map((change) => ({ cell: entry.cell, cluster: entry.ownName, change })));
  };
  try {
    return await fleet.write((entry) => work(entry, recordIn(entry)), among);
  } finally {
    const groups = Map.groupBy(made, ({ cell, change }) => JSON.stringify([cell.label, change]));
    const writes = [...groups.values()].flatMap((group) =>
      group.slice(0, 1).map(({ cell, change: { location, ...change } }) => {
        const clusters = [...new Set(group.map(({ cluster }) => cluster))].sort();
        return addToHistory(cellState(cell.tables), location, {
          ...change,
          time,
          by,
          reason,
          clusters,
        });
      }),
    );
    // In an incident, the override matters more than its record.
    await attempt('add to the history', finishAll(writes)).catch((error: unknown) =>
      fleet.warnings.push(
        `The change is made, but could not be added to the history. ${messageOf(error)}`,
      ),
    );
  }
}
