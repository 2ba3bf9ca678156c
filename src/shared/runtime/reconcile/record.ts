import { finishAll, retrySeconds } from '../../util/waiting.ts';
import type { Timer } from '../dependencies/records.ts';
import type { ReconcileHooks } from '../extension.ts';
import type { ResultLabel } from '../ports.ts';
import { answer, gone } from '../reporting/answers.ts';
import { isFailure, type Result } from '../result.ts';
import { requestChecks } from '../scheduling/checks.ts';
import { clearEnqueued, enqueue } from '../scheduling/enqueue.ts';
import { setTimer } from '../scheduling/timers.ts';
import type { Reconcile } from './run.ts';

/** Stores what is to wake the key next, and says how the reconcile went. With no result, the key is forgotten. */
export async function record(
  run: Reconcile,
  hooks: readonly ReconcileHooks[],
  result: Result | undefined,
): Promise<void> {
  const { host, key, wakeup } = run;
  const failures = result?.state === 'retrying' ? (wakeup.last?.failures ?? 0) + 1 : 0;
  await finishAll([
    ...hooks.flatMap((each) => each.afterReconcile?.() ?? []),
    result ? recordDependencies(run, result, failures) : forget(run),
    setTimers(run, result, failures),
    enqueue(host, run.app, [...run.enqueued.values()], wakeup.dueTimers),
  ]);
  await clearEnqueued(host, wakeup.dueTimers);
  log(run, result);
  const respondent = { controller: key.controller, of: run.siblings.length + 1 };
  await answer(host, wakeup.triggers, result ?? gone, respondent);
}

async function recordDependencies(run: Reconcile, result: Result, failures: number): Promise<void> {
  const { host, key, wakeup, seen } = run;
  const failure = isFailure(result)
    ? { reason: result.reason, message: result.message }
    : undefined;
  const { kept, dropped } = run.tracker.end(failure !== undefined);
  const dependencies = kept.map(({ topic, variant, check }) => ({ topic, variant, check }));
  const state = { dependencies, seen, at: host.clock.now(), failures, failure };
  await host.dependencies.record(key, state, kept, dropped);
  await requestChecks(host, key, wakeup.dependencies, dependencies);
  // If it stalled for want of a grant, only a resync will wake it.
  if (result.state === 'stalled') await host.dependencies.invalidateIfChanged();
}

async function forget({ host, key, wakeup, tracker }: Reconcile): Promise<void> {
  const { kept, dropped } = tracker.end(false);
  await host.dependencies.record(key, undefined, [], [...kept, ...dropped]);
  await requestChecks(host, key, wakeup.dependencies, []);
}

async function setTimers(
  run: Reconcile,
  result: Result | undefined,
  failures: number,
): Promise<void> {
  const { host, key, wakeup, checks } = run;
  const retry = failures > 0 ? retrySeconds(host, failures) : undefined;
  const requeue = (run.requeueAt - host.clock.now()) / 1000;
  const again = result ? (retry ?? Math.min(result.after ?? Infinity, requeue)) : Infinity;
  const settle = result && run.hasUnsettledWrite ? host.settings.settleSeconds : Infinity;

  const replace = async (name: string, seconds: number, clearable: Timer[]): Promise<void> => {
    const old = clearable.find((timer) => timer.name === name);
    if (seconds < Infinity) await setTimer(host, { key, name, seconds });
    else if (old) await host.timers.delete(old);
  };
  await finishAll<unknown>([
    replace('again', again, wakeup.timers),
    // Success does not clear this one early: the late write may land after that success.
    replace('settle', settle, wakeup.dueTimers),
    retry === undefined ? checks.run(undefined) : checks.postpone(retry),
  ]);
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
