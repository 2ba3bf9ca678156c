// How long a cluster with a propagation delay has known of a source's latest version.
import * as z from 'zod';
import { missing } from '../../shared/messages/key.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import type { Host } from '../../shared/runtime/ports.ts';

/** Which version of a source a cluster with a propagation delay has, and which is on its way. */
export const Delay = z.object({
  /** What a reader gets that has none yet. */
  kept: z.string(),
  latest: z.string(),
  /** When the latest was first seen. */
  seenAt: z.number(),
  /** When the first version after `kept` was. */
  behindSince: z.number(),
});
export type Delay = z.infer<typeof Delay>;

/** Changes the record for one track of a source. Returns it as it then is. */
export function updateDelay(
  { state }: Pick<Host, 'state'>,
  { location, track }: { location: string; track: string },
  change: (stored?: Delay) => Promise<Delay>,
): Promise<Delay> {
  return state.collection(Delay, 'stage', sourceTopic(location)).update(`track#${track}`, change);
}

export interface Sight {
  latest: string;
  /** What the reader's target holds, if anything. */
  had: string | undefined;
  now: number;
}

/** A version that is replaced while it waits never arrives, and its successor waits from the start. */
export function sighted(delay: Delay | undefined, { latest, had, now }: Sight): Delay {
  if (delay?.latest === latest) return delay;
  // A reader that has the latest knows better than a record that has never seen it.
  if (!delay || had === latest) {
    return { kept: had ?? latest, latest, seenAt: now, behindSince: now };
  }
  const behindSince = delay.kept === delay.latest ? now : delay.behindSince;
  return { kept: delay.kept, latest, seenAt: now, behindSince };
}

/** A source that changes more often than the delay must still arrive, so two delays are the most. */
export function dueAt({ seenAt, behindSince }: Delay, delayMs: number): number {
  return Math.min(seenAt + delayMs, behindSince + 2 * delayMs);
}

/** What a reader is to have until the latest is due. A key that the cluster has never had need not wait. */
export function keptFor({ kept, latest }: Delay, had: string | undefined): string {
  return had ?? (kept === missing ? latest : kept);
}
