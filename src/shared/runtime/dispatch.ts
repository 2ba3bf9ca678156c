import { finishAll } from '../host/waiting.ts';
import { KubeClient } from '../kube/client.ts';
import { loggable } from '../kube/errors.ts';
import type { Transport } from '../kube/transport.ts';
import type { ClusterMessage } from '../messages/cluster-message.ts';
import { isOfKind } from '../messages/key.ts';
import { readableKinds, type AnyController, type App } from './app.ts';
import type { Scope } from './cell.ts';
import type { Deadline } from './deadline.ts';
import { wakeReaders } from './fan-out.ts';
import { heartbeat } from './heartbeat.ts';
import { runPass } from './pass.ts';
import { resync } from './resync.ts';
import type { Trigger } from './triggers.ts';

export interface Job {
  app: App;
  /** All about the same subject. */
  messages: readonly ClusterMessage[];
  interrupted: boolean;
  transport: Transport;
  deadline: Deadline;
}

/** Does what one subject's messages ask. However many name an object, each controller runs once. */
export async function dispatch(scope: Scope, job: Job): Promise<void> {
  const { app, messages } = job;
  const kube = new KubeClient(job.transport, job.deadline.work);
  const triggers = messages.filter((message) => 'object' in message);
  const readable = app.controllers.flatMap(readableKinds);

  await finishAll([
    ...app.controllers.flatMap((controller) => {
      const own = triggers.filter((trigger) => concerns(trigger, controller));
      return own[0]
        ? runPass(scope, { ...job, controller, key: own[0].object, triggers: own })
        : [];
    }),
    ...messages.flatMap((message) => {
      if (message.type === 'resync') return resync(scope, kube, app, message);
      const isRead =
        message.type === 'changed' && readable.some((kind) => isOfKind(message.object, kind));
      return isRead ? wakeReaders(scope, message) : [];
    }),
    ...(messages.some(({ type }) => type === 'heartbeat') ? [tryHeartbeat(scope, kube)] : []),
  ]);
}

function concerns(trigger: Trigger, { name, kind }: AnyController): boolean {
  if (!isOfKind(trigger.object, kind)) return false;
  return trigger.type === 'changed'
    ? trigger.change !== 'status'
    : (trigger.controller ?? name) === name;
}

/** A heartbeat that fails is not retried: the next is on its way. */
async function tryHeartbeat(scope: Scope, kube: KubeClient): Promise<void> {
  await heartbeat(scope, kube).catch((error: unknown) => {
    scope.log.warn('Heartbeat failed', loggable(error));
  });
}
