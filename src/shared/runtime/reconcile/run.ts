import { createHmac } from 'node:crypto';
import type { AnyController } from '../../kit/controller.ts';
import { siblingsOf, type App } from '../../kit/declarations.ts';
import { Secret } from '../../kube/built-in.ts';
import { KubeClient, type Kube } from '../../kube/client.ts';
import { sameKind } from '../../kube/kind.ts';
import { keyText, type Key } from '../../messages/key.ts';
import { withFields } from '../../util/system.ts';
import type { Batch } from '../batch.ts';
import { Sharing } from '../dependencies/freshness.ts';
import { ObjectReader } from '../dependencies/object-reader.ts';
import type { Dependency, ReconcileKey } from '../dependencies/records.ts';
import { DependencyTracker } from '../dependencies/tracker.ts';
import type { ClusterLease, Clusters, Host } from '../ports.ts';
import { Audit } from '../reporting/audit.ts';
import type { EventNote } from '../reporting/events.ts';
import type { Deadline } from '../scheduling/deadline.ts';
import { childManagerOf } from './field-managers.ts';
import { noWakeup, type Wakeup } from './wakeup.ts';

export interface RunOptions<Client extends Kube> {
  host: Host;
  clusters: Clusters;
  app: App;
  controller: AnyController;
  key: ReconcileKey;
  /** It must end with `deadline.work`. */
  kube: Client;
  /** In place of `kube.get`. */
  sharedGet?: Kube['get'];
  deadline: Pick<Deadline, 'startedAt' | 'work'>;
  /** Without one it is a dry run, whose reads leave no dependency. */
  wakeup?: Wakeup;
}

/** One run of a controller over one key: what it works with, and what it collects on the way. */
export class Run<Client extends Kube = Kube> {
  readonly host: Host;
  readonly clusters: Clusters;
  readonly app: App;
  readonly controller: AnyController;
  readonly siblings: readonly AnyController[];
  readonly key: ReconcileKey;
  readonly wakeup: Wakeup;
  /** The cluster's settings are no older than this. */
  readonly startedAt: number;
  readonly isDryRun: boolean;
  readonly kube: Client;
  /** Aborts when the controller has run out of time. */
  readonly signal: AbortSignal;
  /** For the children, and for the writes of `ctx.client`. */
  readonly fieldManager: string;
  readonly tracker: DependencyTracker;
  readonly objects: ObjectReader;
  readonly audit: Audit;
  readonly sharing: Sharing;

  /** The shared readings that were begun before their dependency was stored. */
  readonly earlyReadings: { dependency: Dependency; begun: number }[] = [];
  readonly enqueued = new Map<string, Key>();
  /** When an extension wants the key reconciled again. */
  requeueAt = Infinity;
  /** It has read a Secret, a token or a backend. */
  sawValues: boolean;
  hasControllerThrown = false;

  constructor(options: RunOptions<Client>) {
    const { host, app, controller, key, kube, deadline, wakeup = noWakeup } = options;
    const get = options.sharedGet ?? kube.get.bind(kube);
    this.host = host;
    this.clusters = options.clusters;
    this.app = app;
    this.controller = controller;
    this.siblings = siblingsOf(controller, app);
    this.key = key;
    this.wakeup = wakeup;
    this.startedAt = deadline.startedAt;
    this.isDryRun = !options.wakeup;
    this.kube = kube;
    this.signal = deadline.work;
    this.fieldManager = childManagerOf(controller.name, key.object);
    const index = this.isDryRun ? { put: () => Promise.resolve() } : host.dependencies;
    this.tracker = new DependencyTracker(index, key, wakeup.dependencies, wakeup.stored);
    const reads = { get, list: kube.list.bind(kube) };
    this.objects = new ObjectReader(reads, this.tracker, this.fieldManager);
    this.audit = new Audit(host, wakeup.causes, wakeup.changedAt);
    this.sharing = new Sharing(host.clock, wakeup);
    this.sawValues = sameKind(controller.kind, Secret);
  }

  /** The siblings' names, by the field managers of their children. */
  get rivals(): Map<string, string> {
    return new Map(this.siblings.map(({ name }) => [childManagerOf(name, this.key.object), name]));
  }

  /** The field manager stands for the controller and the object. */
  digest(...values: unknown[]): string {
    return createHmac('sha256', this.host.cluster.digestKey)
      .update(JSON.stringify([this.fieldManager, ...values]))
      .digest('base64url')
      .slice(0, 22);
  }

  requeueBy(time: number): void {
    this.requeueAt = Math.min(this.requeueAt, time);
  }
}

/** A run that is applied and recorded. */
export class Reconcile extends Run<KubeClient> {
  readonly deadline: Deadline;
  /** Outlasts the controller's client, so that running out of time can be reported too. */
  readonly statusKube: KubeClient;
  readonly publishInterest: ClusterLease['publishInterest'];
  readonly events: EventNote[] = [];
  /** The versions of the object that hold nothing but what this read and wrote. Their events are no news. */
  readonly seen: string[] = [];
  /** The controller has put its work off before it was done. */
  isPostponed = false;

  constructor(batch: Batch, controller: AnyController, key: ReconcileKey, wakeup: Wakeup) {
    const { clusters, app, transport, sharedGet, deadline } = batch;
    const { hub, ...object } = key.object;
    const log = withFields(batch.host.log, {
      controller: controller.name,
      object: keyText(object),
      ...(hub && { hub }),
      passId: batch.host.random.id(),
    });
    const host = { ...batch.host, log };
    const kube = new KubeClient(transport, deadline.work);
    super({ host, clusters, app, controller, key, kube, sharedGet, deadline, wakeup });
    this.deadline = deadline;
    this.publishInterest = batch.lease.publishInterest;
    this.statusKube = new KubeClient(transport, deadline.report);
  }

  /** A write of an earlier reconcile may still land. Another reconcile follows once it no longer can. */
  get isUnsettled(): boolean {
    return this.wakeup.interrupted || this.awaitsSettling;
  }

  /** An earlier reconcile's settle timer is still running. */
  get awaitsSettling(): boolean {
    const { timers, dueTimers } = this.wakeup;
    return timers.some((each) => each.name === 'settle' && !dueTimers.includes(each));
  }

  /** A write of this reconcile, or of the one that it repeats, may still land. */
  get hasUnsettledWrite(): boolean {
    return (
      this.wakeup.interrupted || this.kube.hasUnsettledWrite || this.statusKube.hasUnsettledWrite
    );
  }
}
