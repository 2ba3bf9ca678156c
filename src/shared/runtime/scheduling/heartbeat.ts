import { Lease } from '../../kube/built-in.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Heartbeat } from '../../messages/cluster-message.ts';
import type { Scope } from '../cell.ts';
import { basisOf } from '../../../hosts/cell/tables/registry-entry.ts';
import { suspensionOf } from '../../../extensions/rollout-policy/overrides.ts';
import { heartbeatLifeSeconds } from '../settings.ts';
import { releaseTimers } from './timers.ts';

/** Renews the cluster's Lease. Only if that works does anything else get done for the cluster. */
export async function heartbeat(
  scope: Scope,
  kube: KubeClient,
  { namespaces }: Heartbeat,
): Promise<void> {
  const { cluster, clock, settings } = scope;
  const lease: Lease = {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: cluster.lease,
    spec: {
      holderIdentity: 'outrigger',
      leaseDurationSeconds: Math.ceil(heartbeatLifeSeconds(settings)),
      // A Lease's times have microseconds.
      renewTime: new Date(clock.now()).toISOString().replace('Z', '000Z'),
    },
  };
  await kube.apply(Lease, lease, { fieldManager: 'outrigger.dev/heartbeat' });
  scope.metrics.heartbeat(cluster.name);
  if (suspensionOf(cluster.orders)) return;

  // No edge leads from a grant to the objects that it affects, so a change of grants resyncs too.
  await scope.ledger.ensureBuilt(basisOf(cluster), async () => {
    scope.log.info('Resyncing, as the ledger, the grants or the code is new');
    await scope.state.migrate();
    await scope.post.now([{ v: 1, type: 'resync', namespaces }]);
  });
  await releaseTimers(scope);
}
