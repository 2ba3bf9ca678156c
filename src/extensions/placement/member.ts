import { isDeepStrictEqual } from 'node:util';
import type { AnyShare } from '../../shared/kit/controller.ts';
import { RetryableError, type Live } from '../../shared/index.ts';
import { placementsIn, type PlacementStatus } from '../../shared/kit/placement-status.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { dryRunOutcome } from '../../shared/runtime/reconcile/dry-run.ts';
import { Run, type Reconcile } from '../../shared/runtime/reconcile/run.ts';
import {
  resultOfError,
  retryAfterError,
  succeeded,
  type Result,
} from '../../shared/runtime/result.ts';
import { suspendedBy, suspensionOf } from '../../shared/runtime/suspensions.ts';
import { silentLog } from '../../shared/util/system.ts';
import { Expiry } from './expiry.ts';
import { readHealth } from './health.ts';
import { hubNamed, type Hub } from './peers.ts';
import { place } from './placing.ts';
import { wantedByCluster } from './portions.ts';
import { acknowledgementsOf, acknowledgementsTopic } from './records.ts';

const settling: Result = {
  state: 'progressing',
  reason: 'Settling',
  message: 'A write of unknown outcome could still make a child, for up to two minutes.',
};

/** What the hub has recorded for this cluster, and the children that it stands for. */
interface Due {
  owner: Live;
  status: PlacementStatus;
  shares: AnyShare[];
}

/**
 * Applies one placement, under the queue of the cluster that gets the children. Returns nothing once the
 * hub has nothing more for this cluster. It throws if the hub cannot be told.
 */
export async function reconcilePlacement(
  run: Reconcile,
  hubName: string,
): Promise<Result | undefined> {
  const expiry = await Expiry.enforce(run);
  const hub = run.controller.hub ? await hubNamed(run.clusters, hubName) : undefined;
  // Nothing wakes a placement when its hub recovers.
  const due = hub && (await askHub(run, hub).catch(retryAfterError));
  if (due && 'reason' in due) return due;
  if (due) {
    const result = await apply(run, due, expiry);
    await acknowledge(run, hub.host, due.status, result);
    if (result.state !== 'ready' || due.status.digest !== undefined) return result;
  }
  // No hub claims it. An expiry still holds, and is forgotten once it has done its work.
  if (!expiry.hasEnded) return undefined;
  if (run.isUnsettled) return settling;
  await expiry.forget();
  return undefined;
}

/** The same key, as the hub's own reconciles know it. */
function keyInHub({ key }: Reconcile): ReconcileKey {
  return { ...key, object: { ...key.object, hub: undefined } };
}

async function askHub(run: Reconcile, hub: Hub): Promise<Due | Result | undefined> {
  const { host, clusters, app, controller, deadline } = run;
  const key = keyInHub(run);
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
    throw new RetryableError('Expired', 'The controller returns children whose time is up.');
  if (shares && isRecorded(status, inHub.digest(shares))) return shares;
  throw new RetryableError(
    'Superseded',
    'The controller returns other children than the hub has recorded. If that lasts, keep clocks and randomness out of them.',
  );
}

export function isRecorded(status: PlacementStatus, digest: string): boolean {
  return status.digest === digest;
}

async function apply(
  run: Reconcile,
  { owner, status, shares }: Due,
  expiry: Expiry,
): Promise<Result> {
  if (shares[0]) await expiry.set(shares[0].expiresAt, status.inventory);
  let result: Result;
  try {
    if (shares.length === 0) await expiry.withdraw();
    await place({ run, owner, saw: (live) => expiry.saw(live) }, shares, status.inventory);
    result = run.isUnsettled && status.state === 'Removing' ? settling : succeeded;
  } catch (error) {
    result = resultOfError(run.signal.aborted ? run.signal.reason : error, true);
  }
  if (result.state === 'ready' && shares.length === 0) await expiry.forget();
  else await expiry.saveUids(result.state === 'ready');
  return result;
}

/** By way of a record, as a hundred clusters that wrote one status would fight over it. */
async function acknowledge(
  run: Reconcile,
  hub: Host,
  status: PlacementStatus,
  result: Result,
): Promise<void> {
  const { state, reason, message } = result;
  const { cluster, request } = status;
  const key = keyInHub(run);
  const acknowledgements = acknowledgementsOf(hub, key);
  const obstacle =
    state === 'ready' ? undefined : { reason, message, isFinal: state === 'stalled' };
  const stored = await acknowledgements.get(cluster);
  const isStored = stored?.request === request && isDeepStrictEqual(stored.obstacle, obstacle);
  const isShown =
    isDeepStrictEqual(status.obstacle, obstacle) && (status.state === 'Applied') === !obstacle;
  if (isStored && isShown && !run.wakeup.interrupted) return;
  await acknowledgements.put(cluster, { request, obstacle });
  await hub.queue.add([
    { v: 1, type: 'wake', ...key, edge: { topic: acknowledgementsTopic, variant: '' } },
  ]);
}
