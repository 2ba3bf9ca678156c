import type { Hubs } from '../../extensions/placement/hubs.ts';
import { retryAfterError, viaHost } from '../../shared/runtime/result.ts';
import type { CellClient } from './cell-client.ts';

/** A worker cannot reach its hubs, so the cell asks them. Children come in its answers, and rest nowhere on the way. */
export function hubsThrough(cell: CellClient): Hubs {
  return {
    ask: ({ key, deadline }) =>
      viaHost('ask the cell', cell.call('askHub', { key }, deadline.work), 'CellUnavailable').then(
        ({ due }) => due,
        retryAfterError,
      ),
    async acknowledge(_, key, acknowledgement, isShown) {
      await cell.call('acknowledge', { key, acknowledgement, isShown });
    },
    // An audit must go on without the cell. Another follows when that is back.
    async resync() {
      await cell.call('resyncPlacements', {}).catch(() => (cell.hasMissedCalls = true));
    },
    async report(_, version) {
      await cell.call('health', { version });
    },
  };
}
