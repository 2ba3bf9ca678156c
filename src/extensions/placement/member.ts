import { isDeepStrictEqual } from 'node:util';
import type { PlacementStatus } from '../../shared/kit/placement-status.ts';
import type { Reconcile } from '../../shared/runtime/reconcile/run.ts';
import { resultOfError, succeeded, type Result } from '../../shared/runtime/result.ts';
import { Expiry } from './expiry.ts';
import type { Due, Hubs } from './hubs.ts';
import { place } from './placing.ts';

const settling: Result = {
  state: 'progressing',
  reason: 'Settling',
  message:
    'An earlier write got no answer, and could still create an object. Waiting for up to two minutes.',
};

/**
 * Applies one placement, under the queue of the cluster that gets the children. Returns nothing once the
 * hub has nothing more for this cluster. It throws if the hub cannot be told.
 */
export async function reconcilePlacement(run: Reconcile, hubs: Hubs): Promise<Result | undefined> {
  const expiry = await Expiry.enforce(run);
  const due = await hubs.ask(run);
  if (due && 'reason' in due) return due;
  if (due) {
    const result = await apply(run, due, expiry);
    await acknowledge(run, hubs, due.status, result);
    if (result.state !== 'ready' || due.status.digest !== undefined) return result;
  }
  // No hub claims it. An expiry still holds, and is forgotten once it has done its work.
  if (!expiry.hasEnded) return undefined;
  if (run.isUnsettled) return settling;
  await expiry.forget();
  return undefined;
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

function acknowledge(
  run: Reconcile,
  hubs: Hubs,
  status: PlacementStatus,
  result: Result,
): Promise<void> {
  const { state, reason, message } = result;
  const obstacle =
    state === 'ready' ? undefined : { reason, message, isFinal: state === 'stalled' };
  const isShown =
    isDeepStrictEqual(status.obstacle, obstacle) && (status.state === 'Applied') === !obstacle;
  const acknowledgement = { request: status.request, obstacle };
  return hubs.acknowledge(run, run.key, acknowledgement, isShown && !run.wakeup.interrupted);
}
