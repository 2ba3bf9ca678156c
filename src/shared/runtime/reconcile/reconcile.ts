import { withFields } from '../../util/system.ts';
import { finishAll, retrySeconds } from '../../util/waiting.ts';
import { KubeClient, type Kube } from '../../kube/client.ts';
import { KubeError } from '../../kube/errors.ts';
import { sameKind, type Kind } from '../../kube/kind.ts';
import type { Transport } from '../../kube/transport.ts';
import { keyText, type Key, type KeyWithHub } from '../../messages/key.ts';
import { answer, gone } from '../reporting/answers.ts';
import type { App } from '../../kit/app.ts';
import { Audit } from '../reporting/audit.ts';
import { ObjectReader } from '../dependencies/object-reader.ts';
import type { ResultLabel, Scope } from '../cell.ts';
import { DueChecks, requestChecks } from '../scheduling/checks.ts';
import { isFailure } from '../../kit/conditions.ts';
import { isNoLongerServed } from '../namespace-scope.ts';
import type { Deadline } from '../scheduling/deadline.ts';
import { clearEnqueued, enqueue } from '../scheduling/enqueue.ts';
import { resultOfError } from '../failure.ts';
import { freshnessIn } from '../dependencies/freshness.ts';
import type { ReconcileKey } from '../dependencies/records.ts';
import { Lifecycle, type Ending } from './lifecycle.ts';
import { PassContext } from './context.ts';
import { DependencyTracker } from '../dependencies/tracker.ts';
import { basisOf } from '../../../hosts/cell/tables/registry-entry.ts';
import { Expiry } from '../../../extensions/placement/expiry.ts';
import { readHealth } from '../../../extensions/placement/health.ts';
import type { Peers } from '../../../extensions/placement/peers.ts';
import { Share, unclaimed } from '../../../extensions/placement/share.ts';
import { requestShares } from '../../../extensions/placement/wakes.ts';
import { admitDeletion } from '../../../extensions/rollout-policy/deletions.ts';
import { Restraints } from '../../../extensions/rollout-policy/restraints.ts';
import type { Role } from '../../kit/declarations.ts';
import { Primary } from './primary.ts';
import { setTimer } from '../scheduling/timers.ts';
import { assess, type Standing, type Trigger } from './load.ts';

export interface PassRequest {
  app: App;
  role: Role;
  key: KeyWithHub;
  triggers: readonly Trigger[];
  /** An earlier attempt at these triggers was cut off, at a point that nobody knows. */
  interrupted: boolean;
  transport: Transport;
  peers: Peers;
  sharedGet: Kube['get'];
  deadline: Deadline;
}

interface Result {
  /** Absent if the object is gone. */
  ending: Ending | undefined;
  seen: string[];
  enqueued: Key[];
  /** A write may still land. */
  unsettled: boolean;
}

/**
 * Runs one controller over one object, and records what is to wake it next. A failure of the
 * controller or the cluster ends in a timer. It throws only if the ledger or a queue fails.
 */
export async function runPass(outer: Scope, request: PassRequest): Promise<void> {
  const reader = { controller: request.role.controller.name, object: request.key };
  const { hub } = reader.object;
  const fields = {
    controller: reader.controller,
    object: keyText({ ...reader.object, hub: undefined }),
    ...(hub && { hub }),
  };
  const scope = { ...outer, log: withFields(outer.log, { ...fields, passId: outer.random.id() }) };
  const started = scope.clock.now();
  const standing = await assess(scope, reader, request.triggers);
  if (standing.news.length === 0 && !request.interrupted) return;

  const reads = await DependencyTracker.begin(scope.ledger, reader, standing.dependencies);
  const checks = new DueChecks(scope, standing.dueTimers, request.deadline.checks);
  const restraints = new Restraints(scope, reader);
  const audit = new Audit(scope, standing.news, standing.changedAt);
  const pass = { scope, request, reader, standing, reads, checks, restraints, audit };
  const result = await (hub ? attemptShare(pass, hub) : attempt(pass));
  await finishAll([
    requestShares({ ...request, scope }, reader, result.ending?.requests),
    recordEdges(pass, result),
    setTimers(pass, result),
    enqueue(scope, request.app, result.enqueued, standing.dueTimers),
  ]);
  await clearEnqueued(scope, standing.dueTimers);
  report(pass, result.ending, scope.clock.now() - started);
  const team = { controller: reader.controller, of: request.role.siblings.length + 1 };
  await answer(scope, request.triggers, result.ending?.verdict ?? gone, team);
}

interface Pass {
  scope: Scope;
  request: PassRequest;
  reader: ReconcileKey;
  standing: Standing;
  reads: DependencyTracker;
  checks: DueChecks;
  restraints: Restraints;
  audit: Audit;
}

async function attempt(pass: Pass): Promise<Result> {
  const { app, role, key, transport, peers, sharedGet, deadline, interrupted } = pass.request;
  const kube = new KubeClient(transport, deadline.work);
  const reporter = new KubeClient(transport, deadline.report);
  const isControlled = (kind: Kind): boolean =>
    app.controllers.some((each) => sameKind(each.kind, kind));
  const result = (ending?: Ending, seen: string[] = [], enqueued: Key[] = []): Result => {
    const unsettled = interrupted || kube.hasUnsettledWrite || reporter.hasUnsettledWrite;
    return { ending, seen, enqueued, unsettled };
  };
  try {
    const live = await kube.get(role.controller.kind, key);
    if (!live) return result();
    const subject = new Primary(role, live);
    const freshness = freshnessIn(pass.scope.clock, pass.standing, pass.request);
    const ctx = new PassContext({
      ...pass,
      subject,
      isControlled,
      kube,
      sharedGet,
      freshness,
      admitDeletion: (ticket, names) => admitDeletion(pass.scope, pass.reader, ticket, names),
      health: (name) => readHealth({ ...pass, peers }, name),
      signal: deadline.work,
    });
    const isUnsettled = interrupted || isSettling(pass.standing);
    const ending = await new Lifecycle({
      ...pass,
      peers,
      subject,
      ctx,
      kube,
      reporter,
      isUnsettled,
    }).run();
    return result(ending, subject.seen, [...ctx.enqueued.values()]);
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    if (await isNoLongerServed(pass.scope, key.namespace, error)) return result();
    // Status could not be told, so even a failure that would be terminal is to be tried again.
    return result({ verdict: { ...resultOfError(error, true), state: 'retrying' } });
  }
}

async function attemptShare(pass: Pass, hubName: string): Promise<Result> {
  const { role, key, transport, peers, deadline, interrupted } = pass.request;
  const kube = new KubeClient(transport, deadline.work);
  const site = { ...pass, role, key, kube, cache: new ObjectReader(kube, pass.reads) };
  const expiry = await Expiry.enforce(site);
  const hub = role.controller.hub ? await peers.hub(hubName) : undefined;
  const parts = { ...site, expiry, isUnsettled: interrupted || isSettling(pass.standing) };
  const ending = (hub && (await new Share(parts, hub).run())) ?? (await unclaimed(parts));
  return { ending, seen: [], enqueued: [], unsettled: interrupted || kube.hasUnsettledWrite };
}

function isSettling({ timers, dueTimers }: Standing): boolean {
  return timers.some((timer) => timer.name === 'settle' && !dueTimers.includes(timer));
}

function failuresAfter({ standing }: Pass, ending: Ending | undefined): number {
  return ending?.verdict.state === 'retrying' ? (standing.memory?.failures ?? 0) + 1 : 0;
}

async function recordEdges(pass: Pass, { ending, seen }: Result): Promise<void> {
  const { scope, reader, standing } = pass;
  const failure = ending && isFailure(ending.verdict) ? ending.verdict : undefined;
  const { edges, dropped } = pass.reads.end(failure !== undefined);
  if (!ending) {
    await scope.ledger.remember(reader, undefined, [], [...edges, ...dropped]);
    await requestChecks(scope, reader, standing.dependencies, []);
    return;
  }
  const dependencies = edges.map(({ topic, variant, check }) => ({ topic, variant, check }));
  const memory = {
    dependencies,
    seen,
    at: scope.clock.now(),
    failures: failuresAfter(pass, ending),
    failure: failure && { reason: failure.reason, message: failure.message },
  };
  await scope.ledger.remember(reader, memory, edges, dropped);
  await requestChecks(scope, reader, standing.dependencies, dependencies);
  // If it stalled for want of a grant, only a resync will wake it.
  if (ending.verdict.state === 'stalled') await scope.ledger.workedOn(basisOf(scope.cluster));
}

async function setTimers(pass: Pass, { ending, unsettled }: Result): Promise<void> {
  const { scope, reader, standing, checks, restraints } = pass;
  const { settleSeconds } = scope.settings;
  const failures = failuresAfter(pass, ending);
  const retry = failures > 0 ? retrySeconds(scope, failures) : undefined;

  const replace = async (
    name: string,
    seconds?: number,
    clearable = standing.timers,
  ): Promise<void> => {
    const old = clearable.find((timer) => timer.name === name);
    if (seconds !== undefined) await setTimer(scope, { reader, name, seconds });
    else if (old) await scope.ledger.deleteTimer(old);
  };
  await finishAll<unknown>([
    replace('again', retry ?? earliest(ending?.after, ending && restraints.seconds)),
    // Success does not clear this one early: the late write may land after that success.
    replace('settle', ending && unsettled ? settleSeconds : undefined, standing.dueTimers),
    retry === undefined ? checks.run(undefined) : checks.postpone(retry),
  ]);
}

function earliest(...delays: (number | undefined)[]): number | undefined {
  const given = delays.filter((each) => each !== undefined);
  return given.length > 0 ? Math.min(...given) : undefined;
}

function report({ scope, reader, standing }: Pass, ending: Ending | undefined, ms: number): void {
  const result = resultOf(ending);
  const fields = { result, reason: ending?.verdict.reason ?? 'Gone', wokenBy: standing.news, ms };
  if (!ending || !isFailure(ending.verdict)) scope.log.info('Reconciled', fields);
  else scope.log.warn('Reconcile failed', { ...fields, cause: ending.verdict.message });
  scope.metrics.pass(reader.controller, result, ms / 1000);
}

function resultOf(ending: Ending | undefined): ResultLabel {
  if (ending?.verdict.state === 'stalled') return 'terminal_error';
  if (ending?.verdict.state === 'retrying') return 'error';
  return ending?.after === undefined ? 'success' : 'requeue_after';
}
