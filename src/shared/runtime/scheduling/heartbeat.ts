import type { Heartbeat } from '../../messages/cluster-message.ts';
import { Interest } from '../../messages/interest.ts';
import type { Batch } from '../batch.ts';
import { suspensionOf } from '../suspensions.ts';
import { releaseTimers } from './timers.ts';

/** Renews the cluster's Lease. Only if that works does anything else get done for the cluster. */
export async function heartbeat(batch: Batch, { namespaces }: Heartbeat): Promise<void> {
  const { host, lease } = batch;
  const { cluster } = host;
  const renewed = await lease.renew();
  if (!renewed) return;
  host.metrics.heartbeat(cluster.name);
  if (suspensionOf(cluster.orders)) return;

  // No dependency leads from a grant to the objects that it affects, so a change of grants resyncs too.
  await host.dependencies.ensureBuilt(async () => {
    host.log.info('Reconciling every object, after a start or a change of the grants or the code');
    await host.queue.add([{ v: 1, type: 'resync', namespaces }]);
  });
  await releaseTimers(host);
  if (!Interest.of(renewed)) await lease.publishInterest([]);
}
