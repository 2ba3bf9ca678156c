import * as z from 'zod';
import { groupOf } from '../kube/kind.ts';
import type { KubeObject } from '../kube/objects.ts';

/** An object that a controller made, or is about to make. Nothing else is ever pruned. */
export const InventoryEntry = z.object({
  cluster: z.string().describe('The cluster that holds the object.'),
  apiVersion: z.string().describe("The object's API version."),
  kind: z.string().describe("The object's kind."),
  namespace: z.string().optional().describe("The object's namespace."),
  name: z.string().describe("The object's name."),
  uid: z.string().optional().describe("The object's uid, once it is known."),
  patch: z.boolean().optional().describe('Outrigger owns only some of its fields.'),
});
export type InventoryEntry = z.infer<typeof InventoryEntry>;

export function entryFor(cluster: string, object: KubeObject, isPatch: boolean): InventoryEntry {
  const { apiVersion, kind, metadata } = object;
  const { namespace, name, uid } = metadata;
  return { cluster, apiVersion, kind, namespace, name, uid, patch: isPatch || undefined };
}

export function entryId(entry: InventoryEntry): string {
  return [entry.cluster, groupOf(entry), entry.kind, entry.namespace, entry.name].join('/');
}
