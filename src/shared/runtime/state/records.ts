import * as z from 'zod';
import { InventoryEntry } from '../../apply/inventory.ts';
import { ReconcileKey } from '../dependencies/records.ts';

/** Which version of a source a cluster with a propagation delay has, and which is on its way. */
export const Stage = z.object({
  /** What a reader gets that has none yet. */
  kept: z.string(),
  latest: z.string(),
  /** When the latest was first seen. */
  seenAt: z.number(),
  /** When the first version after `kept` was. */
  behindSince: z.number(),
});
export type Stage = z.infer<typeof Stage>;

/** The deletions that count against a cluster's cap. */
export const Deletions = z.object({
  /** The number of the approval since which they have been counted. */
  approval: z.number(),
  admitted: z.array(z.object({ id: z.string(), at: z.number() })),
  isStopped: z.boolean(),
});
export type Deletions = z.infer<typeof Deletions>;

/** When a cluster's share of a hub's object ends, and what is then to be deleted. */
export const PlacementExpiry = z.object({
  reader: ReconcileKey,
  at: z.number(),
  inventory: z.array(InventoryEntry),
  /** Of the children that have been seen. */
  uids: z.array(z.string()),
});
export type PlacementExpiry = z.infer<typeof PlacementExpiry>;

/** The controllers that the cell has run in a cluster. */
export const ControllerHistory = z.object({
  controllers: z.array(
    z.object({
      /** Its group and kind. */
      kind: z.string(),
      /** All that it has had. Objects know it by the first. */
      names: z.array(z.string()),
      /** The last deployment did not have it. It may have moved to another cell. */
      isRemoved: z.boolean(),
    }),
  ),
});
export type ControllerHistory = z.infer<typeof ControllerHistory>;
