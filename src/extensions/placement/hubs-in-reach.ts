import { isDeepStrictEqual } from 'node:util';
import { RetryableError, type Live } from '../../shared/index.ts';
import type { AnyShare } from '../../shared/kit/controller.ts';
import { placementsIn, type PlacementStatus } from '../../shared/kit/placement-status.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import { dryRunOutcome } from '../../shared/runtime/reconcile/dry-run.ts';
import { Run } from '../../shared/runtime/reconcile/run.ts';
import { retryAfterError, type Result } from '../../shared/runtime/result.ts';
import { suspendedBy, suspensionOf } from '../../shared/runtime/suspensions.ts';
import { silentLog } from '../../shared/util/system.ts';
import { readHealth, recordHealth } from './health.ts';
import type { Asker, Due, Hubs } from './hubs.ts';
import { hubNamed, type Hub } from './peers.ts';
import { wantedByCluster } from './portions.ts';
import { acknowledgementsOf, acknowledgementsTopic } from './records.ts';
import { resyncPlacements } from './wakes.ts';

/** For a host that can call its hubs' API servers, and use their queues and records. */
export const hubsInReach: Hubs = {
  async ask(asker) {
    const { clusters, controller, key } = asker;
    const hub = controller.hub ? await hubNamed(clusters, key.object.hub ?? '') : undefined;
    // Nothing wakes a placement when its hub recovers.
    return hub && askHub(asker, hub).catch(retryAfterError);
  },

  // By way of a record, as a hundred clusters that wrote one status would fight over it.
  async acknowledge({ host, clusters }, key, acknowledgement, isShown) {
    const hub = (await hubNamed(clusters, key.object.hub ?? ''))?.host;
    if (!hub) return;
    const acknowledgements = acknowledgementsOf(hub, keyInHub(key));
    const stored = await acknowledgements.get(host.cluster.name);
    const isStored =
      stored?.request === acknowledgement.request &&
      isDeepStrictEqual(stored.obstacle, acknowledgement.obstacle);
    if (isStored && isShown) return;
    await acknowledgements.put(host.cluster.name, acknowledgement);
    const edge = { topic: acknowledgementsTopic, variant: '' };
    await hub.queue.add([{ v: 1, type: 'wake', ...keyInHub(key), edge }]);
  },

  resync: (batch) => resyncPlacements(batch),

  async report(batch, version) {
    // A cluster that is back need not wait out its back-off: a placement may be the end of somebody's access.
    if (await recordHealth(batch, version)) await resyncPlacements(batch);
  },
};

/** The same key, as the hub's own reconciles know it. */
function keyInHub(key: ReconcileKey): ReconcileKey {
  return { ...key, object: { ...key.object, hub: undefined } };
}

async function askHub(asker: Asker, hub: Hub): Promise<Due | Result | undefined> {
  const { host, clusters, app, controller, deadline } = asker;
  const key = keyInHub(asker.key);
  const kube = new KubeClient(hub.transport, deadline.work);
  const owner = await kube.get(controller.kind, key.object);
  const status =
    owner &&
    placementsIn(owner, controller.name).find((each) => each.cluster === host.cluster.name);
  if (!status?.request || !owner) return undefined;
  if (status.digest === undefined) return { owner, status, shares: [] };
  const { orders } = hub.host.cluster;
  const suspension = suspensionOf(orders) ?? suspensionOf(orders, key.object);
  if (suspension) return { ...suspendedBy(suspension), after: host.settings.orderRecheckSeconds };

  const quietHub = { ...hub.host, log: silentLog };
  const inHub = new Run({ host: quietHub, clusters, app, controller, key, kube, deadline });
  return { owner, status, shares: await sharesFor(inHub, owner, status) };
}

/**
 * No child travels in a message or rests in a status. The controller runs again, against the hub, and
 * what it returns counts if it is what the hub has recorded.
 */
async function sharesFor(inHub: Run, owner: Live, status: PlacementStatus): Promise<AnyShare[]> {
  const { host, controller } = inHub;
  const { remote = [] } = await dryRunOutcome(inHub, owner, [{ health: readHealth }]);
  const shares = wantedByCluster(owner, controller, remote).get(status.cluster)?.shares;
  if ((shares?.[0]?.expiresAt ?? Infinity) <= host.clock.now())
    throw new RetryableError(
      'Expired',
      'The controller returns children whose expiresAt has passed.',
    );
  if (shares && isRecorded(status, inHub.digest(shares))) return shares;
  throw new RetryableError(
    'Superseded',
    'The controller returns different children from those that the hub recorded. If that lasts, keep clocks and randomness out of them.',
  );
}

export function isRecorded(status: PlacementStatus, digest: string): boolean {
  return status.digest === digest;
}
