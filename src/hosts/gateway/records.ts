// What a worker has reported, for commands that cannot reach its cluster. All of it is in the ledger.
import * as z from 'zod';
import { Deletions } from '../../extensions/rollout-policy/deletion-cap.ts';
import type { Collection, Host } from '../../shared/runtime/ports.ts';

export const WorkerStatus = z.object({
  epoch: z.string(),
  /** Every object has a summary in this epoch. */
  isComplete: z.boolean(),
  /** Of the last heartbeat, and until when that counts as current. */
  heartbeat: z.object({ at: z.number(), lifeSeconds: z.number() }).optional(),
  deletions: Deletions.optional(),
});
export type WorkerStatus = z.infer<typeof WorkerStatus>;

export const statusName = 'status';

/** Its one record is named `status`. */
export const workerStatusOf = ({ derived }: Pick<Host, 'derived'>): Collection<WorkerStatus> =>
  derived.collection(WorkerStatus, 'worker');

export const StoredSummary = z.object({ text: z.string() });

/** By their objects' keys. Those of an earlier epoch are left to expire. */
export const summariesOf = (
  { derived }: Pick<Host, 'derived'>,
  epoch: string,
): Collection<z.infer<typeof StoredSummary>> =>
  derived.collection(StoredSummary, 'summaries', epoch);
