import { isDeepStrictEqual } from 'node:util';
import { finishAll, retrySeconds } from '../../util/waiting.ts';
import {
  dependencyId,
  type Dependency,
  type ReconcileState,
  type SeenDependency,
} from '../dependencies/records.ts';
import { catchUp } from '../dependencies/source-reads.ts';
import { isClusterTopic } from '../dependencies/topics.ts';
import type { ReconcileHooks } from '../extension.ts';
import type { ResultLabel } from '../ports.ts';
import { answer, gone } from '../reporting/answers.ts';
import { isFailure, type Result } from '../result.ts';
import { requestChecks } from '../scheduling/checks/requests.ts';
import { enqueue } from '../scheduling/enqueue.ts';
import { setTimer } from '../scheduling/timers.ts';
import type { Reconcile } from './run.ts';

/** The seconds until each of the runtime's own timers, or Infinity. */
type Delays = Record<'again' | 'settle', number>;

/** Stores what is to wake the key next, and says how the reconcile went. With no result, the key is forgotten. */
export async function record(
  run: Reconcile,
  hooks: readonly ReconcileHooks[],
  result: Result | undefined,
): Promise<void> {
  const { host, key, wakeup } = run;
  const failures = result?.state === 'retrying' ? (wakeup.last?.failures ?? 0) + 1 : 0;
  const delays = delaysAfter(run, result, failures);
  const hasTimers = Math.min(delays.again, delays.settle) < Infinity || run.awaitsSettling;
  await finishAll([
    ...hooks.flatMap((each) => each.afterReconcile?.() ?? []),
    result ? recordDependencies(run, result, { failures, hasTimers }) : forget(run),
    setTimers(run, delays),
    enqueue(host, run.app, [...run.enqueued.values()], wakeup.dueTimers),
    catchUp(run),
  ]);
  // One that somebody has set anew since this reconcile began stays, and brings one more.
  const rung = wakeup.dueTimers.filter(({ name }) => !(name in delays));
  await Promise.all(rung.map((timer) => host.timers.deleteIfSame(timer)));
  log(run, result);
  const respondent = { controller: key.controller, of: run.siblings.length + 1 };
  await answer(host, wakeup.triggers, result ?? gone, respondent);
}

async function recordDependencies(
  run: Reconcile,
  result: Result,
  retries: Pick<ReconcileState, 'failures' | 'hasTimers'>,
): Promise<void> {
  const { host, key, wakeup, seen } = run;
  const failure = isFailure(result)
    ? { reason: result.reason, message: result.message }
    : undefined;
  const { kept, dropped } = run.tracker.end(failure !== undefined || run.isPostponed);
  const changed = changedAmong(run, kept);
  const at = host.clock.now();
  const storedAt = (wakeup.stored.length > 0 ? wakeup.last?.storedAt : undefined) ?? at;
  const state = { dependencies: kept, seen, at, storedAt, failure, ...retries };
  const rows = changed.map(({ topic, variant, check, version }) => ({
    ...{ topic, variant, check, version },
    key,
  }));
  await host.dependencies.record(key, state, rows, withStrays(run, dropped, kept));
  await requestChecks(run, changed, dropped);
  // If it stalled for want of a grant, only a resync will wake it.
  if (result.state === 'stalled') await host.dependencies.invalidateIfChanged();
}

/**
 * Those whose entry in the index is out of date. One on the cluster's objects never is: every event wakes
 * the key, whose state has the version. Sources are also compared without waking anyone.
 */
function changedAmong({ wakeup }: Reconcile, kept: readonly SeenDependency[]): SeenDependency[] {
  const stored = new Map(wakeup.stored.map((each) => [dependencyId(each), each]));
  const asStored = (each?: SeenDependency): unknown =>
    JSON.parse(JSON.stringify([each?.version, each?.check]));
  return kept.filter(
    (each) =>
      !isClusterTopic(each.topic) &&
      (wakeup.causes.includes(each.topic) ||
        !isDeepStrictEqual(asStored(each), asStored(stored.get(dependencyId(each))))),
  );
}

function withStrays(
  { wakeup }: Reconcile,
  dropped: Dependency[],
  kept: Dependency[],
): Dependency[] {
  const all = new Map([...wakeup.strays, ...dropped].map((each) => [dependencyId(each), each]));
  for (const each of kept) all.delete(dependencyId(each));
  return [...all.values()];
}

async function forget(run: Reconcile): Promise<void> {
  const { host, key, tracker, awaitsSettling } = run;
  const { kept, dropped } = tracker.end(false);
  const at = host.clock.now();
  // An object that takes the name must still learn of the write that may land.
  const state = awaitsSettling
    ? { dependencies: [], seen: [], at, storedAt: at, failures: 0, hasTimers: true }
    : undefined;
  await host.dependencies.record(key, state, [], withStrays(run, [...kept, ...dropped], []));
  await requestChecks(run, [], [...kept, ...dropped]);
}

function delaysAfter(run: Reconcile, result: Result | undefined, failures: number): Delays {
  const { host } = run;
  if (!result) return { again: Infinity, settle: Infinity };
  const requeue = (run.requeueAt - host.clock.now()) / 1000;
  return {
    again:
      failures > 0 ? retrySeconds(host, failures) : Math.min(result.after ?? Infinity, requeue),
    settle: run.hasUnsettledWrite ? host.settings.settleSeconds : Infinity,
  };
}

async function setTimers({ host, key, wakeup }: Reconcile, delays: Delays): Promise<void> {
  await finishAll(
    Object.entries(delays).map(async ([name, seconds]) => {
      // Success does not clear `settle` early: the late write may land after that success.
      const clearable = name === 'settle' ? wakeup.dueTimers : wakeup.timers;
      const old = clearable.find((timer) => timer.name === name);
      if (seconds < Infinity) await setTimer(host, { key, name, seconds });
      else if (old) await host.timers.delete(old);
    }),
  );
}

function log({ host, key, wakeup }: Reconcile, result: Result | undefined): void {
  const label = labelOf(result);
  const ms = host.clock.now() - wakeup.startedAt;
  const fields = { result: label, reason: result?.reason ?? 'Gone', wokenBy: wakeup.causes, ms };
  if (!result || !isFailure(result)) host.log.info('Reconciled', fields);
  else host.log.warn('Reconcile failed', { ...fields, cause: result.message });
  host.metrics.reconciled(key.controller, label, ms / 1000);
}

function labelOf(result: Result | undefined): ResultLabel {
  if (result?.state === 'stalled') return 'terminal_error';
  if (result?.state === 'retrying') return 'error';
  return result?.after === undefined ? 'success' : 'requeue_after';
}
