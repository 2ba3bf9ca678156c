// How long a cluster with a propagation delay has known of a source's latest version.
import { missing } from '../../shared/messages/key.ts';
import type { Stage } from '../../shared/runtime/state/records.ts';

export interface Sight {
  latest: string;
  /** What the reader's target holds, if anything. */
  had: string | undefined;
  now: number;
}

/** A version that is replaced while it waits never arrives, and its successor waits from the start. */
export function sighted(stage: Stage | undefined, { latest, had, now }: Sight): Stage {
  if (stage?.latest === latest) return stage;
  // A reader that has the latest knows better than a record that has never seen it.
  if (!stage || had === latest) {
    return { kept: had ?? latest, latest, seenAt: now, behindSince: now };
  }
  const behindSince = stage.kept === stage.latest ? now : stage.behindSince;
  return { kept: stage.kept, latest, seenAt: now, behindSince };
}

/** A source that changes more often than the delay must still arrive, so two delays are the most. */
export function dueAt({ seenAt, behindSince }: Stage, delayMs: number): number {
  return Math.min(seenAt + delayMs, behindSince + 2 * delayMs);
}

/** What a reader is to have until the latest is due. A key that the cluster has never had need not wait. */
export function keptFor({ kept, latest }: Stage, had: string | undefined): string {
  return had ?? (kept === missing ? latest : kept);
}
