import * as z from 'zod';

/** A kind that an app needs events for. The build writes these, and the watcher reads them. */
export const WatchedKind = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  plural: z.string(),
  namespaced: z.boolean(),
  fieldSelector: z.string().optional(),
  labelSelector: z.string().optional(),
  /** Even a change of status alone is news to some controller. */
  hasReaders: z.boolean(),
  /** The least change that reconciles the object itself. A lesser one matters only to its readers. */
  reconciledOn: z.enum(['status', 'content', 'nothing']).optional(),
  /** A cluster without its CRD has no fault. */
  mayBeAbsent: z.boolean().optional(),
});
export type WatchedKind = z.infer<typeof WatchedKind>;
