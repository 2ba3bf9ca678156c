import * as z from 'zod';
import { InventoryEntry } from '../apply/inventory.ts';
import { fieldOf, type Live } from '../kube/objects.ts';

/** What one controller of a hub's object has in one cluster. Only the hub's reconciles write it. */
export const PlacementStatus = z.object({
  cluster: z.string().describe('The cluster, as the registry names it.'),
  state: z
    .enum(['Applying', 'Removing', 'Applied'])
    .describe('Until it is Applied, the cluster has not confirmed the last change.'),
  obstacle: z
    .object({
      reason: z.string().describe('Why, as one fixed word.'),
      message: z.string().describe('The cause.'),
      isFinal: z.boolean().describe('It waits for a change, and is not retried.'),
    })
    .optional()
    .describe('What keeps it from being Applied, if that is known.'),
  request: z
    .string()
    .describe(
      'New with each change, so that no old confirmation counts for it. Empty while the cluster is not registered.',
    ),
  digest: z.string().optional().describe('A digest of the objects that are wanted there, if any.'),
  inventory: z
    .array(InventoryEntry)
    .describe(
      'The objects that may exist there. The namespace * stands for those that a selector picks.',
    ),
});
export type PlacementStatus = z.infer<typeof PlacementStatus>;

const Placements = z.array(PlacementStatus).default([]);

export function placementsIn({ status }: Live, controller: string): PlacementStatus[] {
  return Placements.parse(fieldOf(fieldOf(status, 'remote'), controller));
}
