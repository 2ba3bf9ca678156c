import type { AnyController } from '../kit/controller.ts';
import { isWokenByStatus, siblingsOf, type App } from '../kit/declarations.ts';
import { KubeClient } from '../kube/client.ts';
import { loggable } from '../kube/errors.ts';
import { sharedGets } from '../kube/shared-gets.ts';
import type { ClusterMessage, Heartbeat } from '../messages/cluster-message.ts';
import { isOfKind } from '../messages/key.ts';
import { finishAll } from '../util/waiting.ts';
import type { Batch, Preloaded } from './batch.ts';
import { fanOut, wakeDependents } from './dependencies/fan-out.ts';
import { keyId } from './dependencies/records.ts';
import type { Extension } from './extension.ts';
import type { Clusters, DependencyIndex, Host, ServedCluster } from './ports.ts';
import { probe } from './probe.ts';
import { reconcile } from './reconcile/reconcile.ts';
import type { Trigger } from './reconcile/wakeup.ts';
import { withFirstNames } from './renames.ts';
import { answer, servedBy, unserved } from './reporting/answers.ts';
import type { Result } from './result.ts';
import { runRound } from './scheduling/checks/round.ts';
import type { Deadline } from './scheduling/deadline.ts';
import { heartbeat } from './scheduling/heartbeat.ts';
import { resync } from './scheduling/resync.ts';
import { suspendedBy, suspensionOf } from './suspensions.ts';

/** Runs an app. A host opens a batch for the messages that it has received, and dispatches them. */
export class Runtime {
  readonly #app: App;
  readonly #extensions: readonly Extension[];
  /** By cluster. The app is the same for as long as the process lives. */
  readonly #apps = new Map<string, App>();

  constructor(app: App, extensions: readonly Extension[]) {
    this.#app = app;
    this.#extensions = extensions;
  }

  /** Starts to load what the messages will need, for a host that is still reading the cluster's settings. */
  preload(
    cluster: string,
    index: Pick<DependencyIndex, 'load'>,
    messages: readonly ClusterMessage[],
  ): Preloaded {
    const app = this.#apps.get(cluster) ?? { controllers: [] };
    const keys = messages
      .filter((message) => 'object' in message)
      .flatMap((trigger) =>
        app.controllers
          .filter((each) => concerns(trigger, each, app) && !needsLane(trigger, each, app))
          .map(({ name }) => ({ controller: name, object: trigger.object })),
      );
    const distinct = new Map(keys.map((key) => [keyId(key), key]));
    const loads = new Map(distinct.entries().map(([id, key]) => [id, index.load(key)]));
    // Whoever needs one gets its failure.
    void Promise.allSettled(loads.values());
    return loads;
  }

  /** The app as a cluster's objects know it. */
  async appIn(host: Host): Promise<App> {
    const app = this.#apps.get(host.cluster.name) ?? (await withFirstNames(this.#app, host));
    this.#apps.set(host.cluster.name, app);
    return app;
  }

  async open(served: ServedCluster, clusters: Clusters, deadline: Deadline): Promise<Batch> {
    const { host, transport } = served;
    const app = await this.appIn(host);
    const kube = new KubeClient(transport, deadline.work);
    return { ...served, clusters, app, kube, sharedGet: sharedGets(kube), deadline };
  }

  /**
   * Does what the messages about one subject ask. `interrupted` says that an earlier attempt at them was
   * cut off. If this throws, the host must deliver them again.
   */
  async dispatch(batch: Batch, messages: ClusterMessage[], interrupted: boolean): Promise<void> {
    const obstacle = await obstacleTo(batch);
    const beat = messages.findLast((message) => message.type === 'heartbeat');
    await finishAll([
      obstacle ? drop(batch.host, messages, obstacle) : this.#work(batch, messages, interrupted),
      ...messages.flatMap((each) => (each.type === 'probe' ? probe(batch, each.request) : [])),
      ...(beat ? this.#heartbeat(batch, beat) : []),
    ]);
  }

  async #work(batch: Batch, messages: ClusterMessage[], interrupted: boolean): Promise<void> {
    const { host, app } = batch;
    const triggers = messages.filter((message) => 'object' in message);
    const strays = triggers.filter(
      ({ object }) => !app.controllers.some(({ kind }) => isOfKind(object, kind)),
    );
    await finishAll([
      ...app.controllers.map((controller) => this.#route(batch, controller, triggers, interrupted)),
      ...messages.map((message) => this.#handle(batch, message)),
      runRound(batch, strays),
      answer(host, strays, unserved),
    ]);
  }

  /** However many messages name an object, each of its controllers reconciles it once. */
  async #route(
    batch: Batch,
    controller: AnyController,
    all: Trigger[],
    interrupted: boolean,
  ): Promise<void> {
    const { host, app } = batch;
    const triggers = all.filter((trigger) => concerns(trigger, controller, app));
    const [first] = triggers;
    if (!first) return;
    if (!needsLane(first, controller, app)) {
      const request = { controller, object: first.object, triggers, interrupted };
      return reconcile(batch, request, this.#extensions);
    }
    // Controllers that share a kind each work in a lane of their own, so that none queues behind another.
    const lane = controller.name;
    await host.queue.add(
      triggers.map((trigger) => ({ ...trigger, lane, attempt: undefined, suspect: undefined })),
    );
  }

  async #handle(batch: Batch, message: ClusterMessage): Promise<void> {
    const work = this.#extensions.flatMap((each) => each.onMessage?.(batch, message) ?? []);
    if (message.type === 'resync') work.push(resync(batch, message));
    if (message.type === 'fan-out') work.push(fanOut(batch.host, message));
    // A copy for a lane tells of a change whose dependents have been woken already.
    if (message.type === 'changed' && !message.lane && !message.isUnread)
      work.push(wakeDependents(batch, message));
    await finishAll(work);
  }

  /** A heartbeat that fails is not retried: the next is on its way. */
  #heartbeat(batch: Batch, message: Heartbeat): Promise<void>[] {
    const extras = this.#extensions.flatMap((each) => each.onHeartbeat?.(batch) ?? []);
    return [heartbeat(batch, message), ...extras].map((work) =>
      work.catch((error: unknown) => batch.host.log.warn('Heartbeat failed', loggable(error))),
    );
  }
}

/** Why the cluster is not to be served just now. */
async function obstacleTo({ host, lease }: Batch): Promise<Result | undefined> {
  const rival = await lease.rival();
  if (rival !== undefined) return servedBy(rival);
  const suspension = suspensionOf(host.cluster.orders);
  return suspension && suspendedBy(suspension);
}

/** The dependency index falls behind by what is dropped, so the first heartbeat afterwards resyncs. */
async function drop(host: Host, messages: ClusterMessage[], why: Result): Promise<void> {
  await host.dependencies.invalidate();
  await answer(host, messages, why);
}

function needsLane({ lane }: Trigger, controller: AnyController, app: App): boolean {
  return lane === undefined && siblingsOf(controller, app).length > 0;
}

function concerns(trigger: Trigger, controller: AnyController, app: App): boolean {
  const { name, kind } = controller;
  if (!isOfKind(trigger.object, kind) || (trigger.lane ?? name) !== name) return false;
  return trigger.type === 'changed'
    ? trigger.change !== 'status' || isWokenByStatus(controller, app)
    : (trigger.controller ?? name) === name;
}
