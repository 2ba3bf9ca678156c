// What placement stores. The names of the collections and topics are part of the stored format.
import * as z from 'zod';
import { InventoryEntry } from '../../shared/apply/inventory.ts';
import { keyId, ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import type { Clusters, Collection, Host } from '../../shared/runtime/ports.ts';

/** How a cluster's last reconcile of a placement went. */
export const Acknowledgement = z.object({
  request: z.string(),
  obstacle: z.object({ reason: z.string(), message: z.string(), isFinal: z.boolean() }).optional(),
});
export type Acknowledgement = z.infer<typeof Acknowledgement>;

/** For one of a hub's keys, by cluster. */
export const acknowledgementsOf = (
  hub: Pick<Host, 'derived'>,
  key: ReconcileKey,
): Collection<Acknowledgement> => hub.derived.collection(Acknowledgement, 'receipts', keyId(key));

/** What a cluster's last heartbeat found. */
export const HealthRecord = z.object({
  at: z.number(),
  isReachable: z.boolean(),
  version: z.string().optional(),
});
export type HealthRecord = z.infer<typeof HealthRecord>;

/** By cluster, and all together, so that a hub reads them in one call. */
export const healthRecords = ({ derived }: Pick<Clusters, 'derived'>): Collection<HealthRecord> =>
  derived.collection(HealthRecord, 'pulses');

/** When a placement ends, and what is then to be deleted. */
export const PlacementExpiry = z.object({
  reader: ReconcileKey,
  at: z.number(),
  inventory: z.array(InventoryEntry),
  /** Of the children that have been seen. */
  uids: z.array(z.string()),
});
export type PlacementExpiry = z.infer<typeof PlacementExpiry>;

/** By the id of the placement's key. */
export const expiriesOf = ({ state }: Pick<Host, 'state'>): Collection<PlacementExpiry> =>
  state.collection(PlacementExpiry, 'expiries');

/** The health of a hub's clusters. Each is a variant. */
export const healthTopic = 'fleet';

/** What a hub and its clusters wake each other with. Nothing is recorded as depending on them. */
export const [requestsTopic, acknowledgementsTopic] = ['hub', 'receipts'];
