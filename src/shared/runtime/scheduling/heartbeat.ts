import { Lease } from '../../kube/built-in.ts';
import type { Heartbeat } from '../../messages/cluster-message.ts';
import { Interest, publishesAnnotation } from '../../messages/interest.ts';
import type { Batch } from '../batch.ts';
import { heartbeatLifeSeconds } from '../settings.ts';
import { suspensionOf } from '../suspensions.ts';
import { releaseTimers } from './timers.ts';

/** Renews the cluster's Lease. Only if that works does anything else get done for the cluster. */
export async function heartbeat(batch: Batch, { namespaces }: Heartbeat): Promise<void> {
  const { host, kube } = batch;
  const { cluster, clock, settings } = host;
  const lease: Lease = {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { ...cluster.lease, annotations: { [publishesAnnotation]: 'true' } },
    spec: {
      holderIdentity: 'outrigger',
      leaseDurationSeconds: Math.ceil(heartbeatLifeSeconds(settings)),
      // A Lease's times have microseconds.
      renewTime: new Date(clock.now()).toISOString().replace('Z', '000Z'),
    },
  };
  const renewed = await kube.apply(Lease, lease, { fieldManager: 'outrigger.dev/heartbeat' });
  host.metrics.heartbeat(cluster.name);
  if (suspensionOf(cluster.orders)) return;

  // No dependency leads from a grant to the objects that it affects, so a change of grants resyncs too.
  await host.dependencies.ensureBuilt(async () => {
    host.log.info('Resyncing, as the ledger, the grants or the code is new');
    await host.queue.add([{ v: 1, type: 'resync', namespaces }]);
  });
  await releaseTimers(host);
  if (!Interest.of(renewed.metadata)) await batch.publishInterest([]);
}
