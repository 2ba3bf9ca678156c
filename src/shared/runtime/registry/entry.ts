import * as z from 'zod';
import { digest } from '../../host/digest.ts';
import { Cluster } from '../cluster.ts';

/** All that a cell knows of one cluster. */
export const RegistryEntry = Cluster.extend({
  v: z.literal(1),
  queue: z.object({ arn: z.string(), url: z.string(), deadLetterUrl: z.string() }),
  /** How the functions reach the API server. No grant may cover the secret. */
  access: z.object({ type: z.literal('kubeconfig'), secretId: z.string() }),
  /** The Lease that each heartbeat renews. */
  lease: z.object({ namespace: z.string(), name: z.string() }),
});
export type RegistryEntry = z.infer<typeof RegistryEntry>;

export const clustersPartition = 'cluster';

/** The row to store for an entry. Throws if the entry is invalid. */
export function registryRow(entry: z.input<typeof RegistryEntry>): Record<string, unknown> {
  return { ...RegistryEntry.parse(entry), pk: clustersPartition, sk: entry.name };
}

/** Changes with whatever in the entry a controller can see. */
export function basisOf({ grants, readerRoleArn }: RegistryEntry): string {
  return digest(grants, readerRoleArn);
}
