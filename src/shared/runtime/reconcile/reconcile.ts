// One reconcile, from top to bottom: message → key → load → run the controller → apply → record.
import type { AnyOutcome } from '../../kit/controller.ts';
import { readableKinds } from '../../kit/declarations.ts';
import { RetryableError } from '../../kit/errors.ts';
import { KubeError } from '../../kube/errors.ts';
import type { Live } from '../../kube/objects.ts';
import type { Batch } from '../batch.ts';
import { withInterest } from '../dependencies/interest.ts';
import { isSourceTopic } from '../dependencies/topics.ts';
import type { Extension, ReconcileHooks } from '../extension.ts';
import { isNoLongerServed } from '../namespace-scope.ts';
import { Reporter } from '../reporting/reporter.ts';
import { previewStatus } from '../reporting/status.ts';
import { retryAfterError, type Result } from '../result.ts';
import { suspensionOf } from '../suspensions.ts';
import { callController } from './call-controller.ts';
import { Children } from './children.ts';
import { ReconcileContext } from './context.ts';
import { finalize, release } from './finalize.ts';
import { loadObject } from './load-object.ts';
import { checkedOutcome, resultOfOutcome } from './outcome.ts';
import { Primary } from './primary.ts';
import { record } from './record.ts';
import { Reconcile } from './run.ts';
import { loadWakeup, type ReconcileRequest } from './wakeup.ts';

/** A failure of the controller or the cluster ends in a timer. This throws only if the host fails. */
export async function reconcile(
  batch: Batch,
  request: ReconcileRequest,
  extensions: readonly Extension[],
): Promise<void> {
  // The messages are only hints. Skip the reconcile if these versions have been handled already.
  const key = { controller: request.controller.name, object: request.object };
  const wakeup = await loadWakeup(batch, key, request.triggers, request.interrupted);
  if (wakeup.causes.length === 0 && !wakeup.interrupted) return;

  // From here on, a change to anything that the last reconcile read wakes the key again.
  const run = new Reconcile(batch, request.controller, key, wakeup);
  await run.tracker.announcePrevious();
  // A change of a source leaves all else as it was, so the same objects will be read.
  if (wakeup.causes.every(isSourceTopic))
    run.objects.prefetch(wakeup.stored, readableKinds(request.controller));

  const hooks = extensions.flatMap((each) => each.onReconcile?.(run) ?? []);
  const result = key.object.hub
    ? await hooks.find((each) => each.reconcile)?.reconcile?.()
    : await reconcileObject(run, extensions, hooks).catch((error: unknown) =>
        unreported(run, error),
      );
  await record(run, hooks, result && (await withInterest(run, result)));
}

/** Returns nothing if the object is gone, or the controller is done with it for good. */
async function reconcileObject(
  run: Reconcile,
  extensions: readonly Extension[],
  hooks: readonly ReconcileHooks[],
): Promise<Result | undefined> {
  const live = await loadObject(run);
  if (!live) {
    for (const each of hooks) each.onObject?.(undefined);
    return undefined;
  }
  const primary = new Primary(run, live, hooks);
  const ctx = new ReconcileContext(run, extensions, primary);
  const reporter = new Reporter(primary);

  const step = live.metadata.deletionTimestamp ? finalize : converge;
  const result = await step(primary, ctx, reporter).catch((error: unknown) => reporter.fail(error));
  for (const each of hooks) each.onObject?.(reporter.isServed ? primary.live : undefined);
  await reporter.recordEvents();
  return result;
}

async function converge(
  primary: Primary,
  ctx: ReconcileContext,
  reporter: Reporter,
): Promise<Result> {
  const { run } = primary;
  if (!(await reporter.decideServed(() => serves(primary, ctx)))) return release(primary);
  const suspension = suspensionOf(run.host.cluster.orders, run.key.object);
  if (suspension) return reporter.suspended(suspension);
  for (const each of primary.hooks) each.beforeController?.();

  const children = new Children(primary);
  await children.settleFinalizer();
  const outcome = await runAndApply(children, ctx, primary.live);
  const result = (outcome.stalled ? undefined : children.stranded) ?? resultOfOutcome(outcome);
  const reported = await reporter.report(outcome, result, children.inventory);
  await children.settleFinalizer();
  return { ...reported, after: outcome.after };
}

const maxRounds = 4;

/**
 * A write does not wake its writer. So a controller that read a child which the apply then changed
 * runs again at once, and sees what its next reconcile would.
 */
async function runAndApply(
  children: Children,
  ctx: ReconcileContext,
  object: Live,
  round = 1,
): Promise<AnyOutcome> {
  const { primary } = children;
  const { run } = primary;
  const returned = await callController(run, object, (typed) =>
    run.controller.reconcile(typed, ctx),
  );
  const outcome = checkedOutcome(run.controller, returned);
  await children.apply(outcome);
  if (!run.objects.takeOutdated()) return outcome;
  if (round === maxRounds)
    throw new RetryableError(
      'Unsettled',
      'The controller returns different children each time it runs.',
    );
  const status = previewStatus(primary, outcome.status);
  return runAndApply(children, ctx, { ...primary.live, status }, round + 1);
}

async function serves({ run, live }: Primary, ctx: ReconcileContext): Promise<boolean> {
  const { controller } = run;
  if (!controller.serves) return true;
  return !!(await callController(run, live, (typed) => controller.serves?.(typed, ctx)));
}

/** The API server would not give the object, or take its status. */
async function unreported({ host, key }: Reconcile, error: unknown): Promise<Result | undefined> {
  if (!(error instanceof KubeError)) throw error;
  const isOutOfScope = await isNoLongerServed(host, key.object.namespace, error);
  return isOutOfScope ? undefined : retryAfterError(error);
}
