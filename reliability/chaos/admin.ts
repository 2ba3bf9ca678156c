import type { LocalCluster } from '../../src/local/cell.ts';
import { KubeClient } from '../../src/shared/kube/client.ts';

/** A client for a call or two, as the cluster's administrator. */
export function adminOf({ transport }: LocalCluster): KubeClient {
  return new KubeClient(transport, AbortSignal.timeout(60_000));
}
