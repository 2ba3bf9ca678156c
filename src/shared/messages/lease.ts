// A cluster's Lease says which host serves it.
import { Lease } from '../kube/built-in.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Live, ObjectRef } from '../kube/objects.ts';

/** `worker` or `standalone`, from when such a process takes the Lease until a cell takes it back. */
export const hostAnnotation = 'outrigger.dev/host';

/** A cell's functions all hold the Lease under this name. */
export const cellHolder = 'outrigger';

/** A Lease's times have microseconds. */
export const microTime = (ms: number): string => new Date(ms).toISOString().replace('Z', '000Z');

export const processHostOf = (lease: Live<Lease> | undefined): string | undefined =>
  lease?.metadata.annotations?.[hostAnnotation];

export async function getLease(kube: KubeClient, ref: ObjectRef): Promise<Live<Lease> | undefined> {
  const live = await kube.get(Lease, ref);
  return live && Lease.parse(live);
}

export interface Claim extends Pick<Lease, 'spec'> {
  annotations: Record<string, string>;
}

/** Fails with a conflict unless the Lease is still as `last`. All hosts are one field manager, so a claim replaces the last. */
export async function claimLease(
  kube: KubeClient,
  ref: ObjectRef,
  last: Live<Lease> | undefined,
  { annotations, spec }: Claim,
): Promise<Live<Lease>> {
  // The server creates a missing object at any resourceVersion, and no stored one has "1".
  const metadata = { ...ref, annotations, resourceVersion: last?.metadata.resourceVersion ?? '1' };
  const lease = { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata, spec };
  return Lease.parse(await kube.apply(Lease, lease, { fieldManager: 'outrigger.dev/heartbeat' }));
}
