import { finishAll } from '../util/waiting.ts';
import { KubeClient, type Kube } from '../kube/client.ts';
import { loggable } from '../kube/errors.ts';
import type { Transport } from '../kube/transport.ts';
import type { ClusterMessage } from '../messages/cluster-message.ts';
import { isOfKind } from '../messages/key.ts';
import { answer, unserved } from './reporting/answers.ts';
import type { App } from '../kit/app.ts';
import type { Scope } from './cell.ts';
import type { Deadline } from './scheduling/deadline.ts';
import { wakeReaders } from './dependencies/fan-out.ts';
import { heartbeat } from './scheduling/heartbeat.ts';
import { runPass } from './reconcile/reconcile.ts';
import { probe } from './probe.ts';
import {
  suspendedBy,
  suspensionOf,
  type Suspension,
} from '../../extensions/rollout-policy/overrides.ts';
import { takePulse, wakeHealthReaders } from '../../extensions/placement/health.ts';
import type { Peers } from '../../extensions/placement/peers.ts';
import {
  hasHubControllers,
  listShares,
  resyncShares,
  wakeExpiring,
} from '../../extensions/placement/wakes.ts';
import { resync } from './scheduling/resync.ts';
import { isWokenByStatus, roleOf, type Role } from '../kit/declarations.ts';
import type { Trigger } from './reconcile/load.ts';

/** What the messages of one invocation share. */
export interface Batch {
  scope: Scope;
  app: App;
  transport: Transport;
  peers: Peers;
  sharedGet: Kube['get'];
  deadline: Deadline;
}

export interface Job extends Batch {
  /** All about the same subject. */
  messages: readonly ClusterMessage[];
  interrupted: boolean;
}

/** Does what one subject's messages ask. However many name an object, each controller runs once. */
export async function dispatch(job: Job): Promise<void> {
  const { scope, messages } = job;
  const kube = new KubeClient(job.transport, job.deadline.work);
  const beat = messages.findLast((message) => message.type === 'heartbeat');
  const suspension = suspensionOf(scope.cluster.orders);
  await finishAll([
    suspension ? passOver(job, suspension) : work(job, kube),
    ...messages.flatMap((each) => (each.type === 'probe' ? probe(job, each.request) : [])),
    ...(beat ? [heartbeat(scope, kube, beat), pulse(job, kube)] : []).map((each) =>
      tried(scope, each),
    ),
  ]);
}

async function work(job: Job, kube: KubeClient): Promise<void> {
  const { scope, app, messages } = job;
  const strays = messages.filter(
    (each) => 'object' in each && !app.controllers.some(({ kind }) => isOfKind(each.object, kind)),
  );
  await finishAll([
    ...app.controllers.map((controller) => serve(scope, job, roleOf(controller, app.controllers))),
    ...messages.flatMap((message) => {
      if (message.type === 'resync')
        return [
          resync(scope, kube, app, message),
          ...(message.kind ? [] : [resyncShares(job), wakeExpiring(job)]),
        ];
      if (message.type === 'list-shares') return listShares(job, kube, message);
      const isFirstWord = message.type === 'changed' && message.lane === undefined;
      return isFirstWord ? wakeReaders(scope, kube, app, message) : [];
    }),
    answer(scope, strays, unserved),
  ]);
}

/** What is dropped leaves the ledger behind, so the first heartbeat after the suspension resyncs. */
async function passOver({ scope, messages }: Job, suspension: Suspension): Promise<void> {
  await scope.ledger.workedOn('suspended');
  await answer(scope, messages, suspendedBy(suspension));
}

/** Controllers that share a kind each work in a lane of their own, so that none waits for another. */
async function serve(scope: Scope, job: Job, role: Role): Promise<void> {
  const triggers = job.messages
    .filter((message) => 'object' in message)
    .filter((trigger) => concerns(trigger, role));
  const [first] = triggers;
  if (!first) return;
  if (role.siblings.length === 0 || first.lane !== undefined) {
    return runPass(scope, { ...job, role, key: first.object, triggers });
  }
  const lane = role.controller.name;
  await scope.post.now(triggers.map((trigger) => ({ ...trigger, lane, attempt: undefined })));
}

function concerns(trigger: Trigger, role: Role): boolean {
  const { name, kind } = role.controller;
  if (!isOfKind(trigger.object, kind) || (trigger.lane ?? name) !== name) return false;
  return trigger.type === 'changed'
    ? trigger.change !== 'status' || isWokenByStatus(role)
    : (trigger.controller ?? name) === name;
}

/** A cluster that is back need not wait out its shares' back-off: one may be the end of somebody's access. */
async function pulse(job: Job, kube: KubeClient): Promise<void> {
  const { scope, app, peers } = job;
  if (!hasHubControllers(app)) return;
  if (await takePulse(scope, kube)) await resyncShares(job);
  if (scope.cluster.hub) await wakeHealthReaders(scope, peers);
}

/** A heartbeat that fails is not retried: the next is on its way. */
async function tried(scope: Scope, beating: Promise<void>): Promise<void> {
  await beating.catch((error: unknown) => {
    scope.log.warn('Heartbeat failed', loggable(error));
  });
}
