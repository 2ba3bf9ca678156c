import { randomBytes } from 'node:crypto';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import pLimit from 'p-limit';
import { region } from '../src/local/aws/account.ts';
import type { LocalCluster } from '../src/local/cell.ts';
import { callApi } from '../src/local/kubernetes/api.ts';
import { poll } from '../src/local/polling.ts';
import type { Stack } from '../src/local/stack.ts';
import { Namespace, Secret } from '../src/shared/kinds.ts';
import { KubeClient } from '../src/shared/kube/client.ts';
import type { Resource } from '../src/shared/kube/kind.ts';
import { fieldOf, type Live, type ObjectRef } from '../src/shared/kube/objects.ts';
import { collectionPath } from '../src/shared/kube/paths.ts';
import { conditionsOf } from '../src/shared/runtime/reporting/conditions.ts';
import { finishAll } from '../src/shared/util/waiting.ts';
import type { Api, Operator, Reader } from './contenders/contender.ts';
import { Observer } from './observer.ts';
import { forgetDelayed } from './queues.ts';
import { range } from './sample.ts';

export interface Shape {
  objects: number;
  sources: number;
  /** Default: 1. */
  clusters?: number;
  /** Default: that of both operators, an hour. */
  refreshInterval?: string;
}

const callMs = 10 * 60_000;
export const unique = (): string => randomBytes(6).toString('hex');

export function adminOf({ transport }: LocalCluster): KubeClient {
  return new KubeClient(transport, AbortSignal.timeout(callMs));
}

export function create(
  cluster: LocalCluster,
  kind: Resource,
  metadata: ObjectRef,
  content: object = {},
): Promise<Live> {
  const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, ...content };
  return adminOf(cluster).create(kind, object);
}

export async function deleteAll(
  { transport }: LocalCluster,
  kind: Resource,
  namespace: string,
): Promise<void> {
  const path = collectionPath(kind, namespace);
  // The server answers only when it has deleted them all.
  const { status } = await callApi(transport, { method: 'DELETE', path, streaming: true }, callMs);
  if (status !== 200) throw new Error(`Cannot delete ${path}: ${status}`);
}

export function isReady(object: Live): boolean {
  return conditionsOf(object).some(({ type, status }) => type === 'Ready' && status === 'True');
}

/** ExternalSecrets of one operator's API in a new namespace, with one backend, over new secrets. */
export class Fleet implements Disposable {
  readonly api: Api;
  readonly keys: string[];
  readonly readers: Reader[];
  readonly #stack: Stack;
  readonly #shape: Shape;
  readonly #secrets: SecretsManager;
  readonly #namespace = `bench-${unique()}`;
  readonly #clusters: LocalCluster[];
  readonly #observers = new Map<string, Observer>();

  private constructor(stack: Stack, api: Api, shape: Shape) {
    this.api = api;
    this.#stack = stack;
    this.#shape = shape;
    this.#secrets = new SecretsManager(stack.aws);
    this.#clusters = stack.clusters.slice(0, shape.clusters ?? 1);
    this.keys = range(shape.sources).map((index) => this.#keyAt(index));
    this.readers = this.#clusters.flatMap((cluster) =>
      range(shape.objects / this.#clusters.length).map((index) => this.readerAt(cluster, index)),
    );
  }

  /** Makes all but the objects. The secrets are as if long there: no event tells of them. */
  static async prepare(stack: Stack, api: Api, shape: Shape): Promise<Fleet> {
    const fleet = new Fleet(stack, api, shape);
    await fleet.#unannounced((Name) =>
      fleet.#secrets.createSecret({ Name, SecretString: unique() }),
    );
    const spec = { provider: { aws: { service: 'SecretsManager', region } } };
    for (const cluster of fleet.#clusters) {
      await create(cluster, Namespace, { name: fleet.#namespace });
      await create(cluster, api.backend, { namespace: fleet.#namespace, name: 'aws' }, { spec });
    }
    return fleet;
  }

  /** Makes all of it, and waits until the operator is done with it. */
  static async synced(stack: Stack, operator: Operator, shape: Shape): Promise<Fleet> {
    const fleet = await Fleet.prepare(stack, operator.api, shape);
    await fleet.backendsReady();
    await fleet.create();
    await fleet.ready();
    await operator.idle();
    return fleet;
  }

  get firstCluster(): LocalCluster {
    const [cluster] = this.#clusters;
    if (!cluster) throw new RangeError('There is no cluster.');
    return cluster;
  }

  readerAt(cluster: LocalCluster, index: number): Reader {
    const ref = { namespace: this.#namespace, name: `app-${index}` };
    return { cluster, ref, key: this.#keyAt(index) };
  }

  readersOf(key: string): Reader[] {
    return this.readers.filter((reader) => reader.key === key);
  }

  async create(readers = this.readers): Promise<void> {
    await pLimit(16).map(readers, ({ cluster, ref, key }) => {
      const spec = {
        [this.api.backendField]: { name: 'aws' },
        refreshInterval: this.#shape.refreshInterval,
        data: [{ secretKey: 'value', remoteRef: { key } }],
      };
      return create(cluster, this.api.object, ref, { spec });
    });
  }

  async backendsReady(): Promise<void> {
    for (const cluster of this.#clusters) {
      await this.#observer(cluster, this.api.backend).until(['aws'], isReady);
    }
  }

  /** Waits until the watch has caught up, so that it costs no time later. */
  observed(): Promise<void> {
    return this.#until(this.api.object, this.readers, () => true);
  }

  ready(readers = this.readers): Promise<void> {
    return this.#until(this.api.object, readers, isReady);
  }

  /** Returns the milliseconds from the backend's answer until every reader's Secret has the value. */
  async rotate(key: string): Promise<number> {
    const [value, readers] = [unique(), this.readersOf(key)];
    await this.#until(Secret, readers, () => true);
    await this.#secrets.putSecretValue({ SecretId: key, SecretString: value });
    const written = performance.now();
    const hasValue = (secret: Live): boolean =>
      fieldOf(fieldOf(secret, 'data'), 'value') === btoa(value);
    await this.#until(Secret, readers, hasValue);
    return performance.now() - written;
  }

  /** Leaves the stack as it was. The Secrets go first, as the garbage collector would take minutes. */
  async remove(operator?: Operator): Promise<void> {
    this[Symbol.dispose]();
    await operator?.pause();
    for (const kind of [Secret, this.api.object]) await this.#deleteAll(kind);
    await operator?.resume();
    await this.#gone(this.api.object);
    await this.#deleteAll(this.api.backend);
    await this.#gone(this.api.backend);
    await this.#unannounced((SecretId) =>
      this.#secrets.deleteSecret({ SecretId, ForceDeleteWithoutRecovery: true }),
    );
    await operator?.idle();
    await forgetDelayed(this.#stack);
  }

  /** Ends its watches. */
  [Symbol.dispose](): void {
    for (const observer of this.#observers.values()) observer[Symbol.dispose]();
    this.#observers.clear();
  }

  #keyAt(index: number): string {
    return `shared/${this.#namespace}/key-${index % this.#shape.sources}`;
  }

  async #unannounced(write: (key: string) => Promise<unknown>): Promise<void> {
    await this.#stack.component('eventbridge').stop();
    await pLimit(4).map(this.keys, write);
    await this.#stack.component('eventbridge').start();
  }

  async #until(kind: Resource, readers: Reader[], test: (live: Live) => boolean): Promise<void> {
    const waits = [...Map.groupBy(readers, ({ cluster }) => cluster)].map(([cluster, own]) =>
      this.#observer(cluster, kind).until(
        own.map(({ ref }) => ref.name),
        test,
      ),
    );
    await finishAll(waits);
  }

  #observer(cluster: LocalCluster, kind: Resource): Observer {
    const id = `${cluster.name}/${kind.plural}`;
    const observer =
      this.#observers.get(id) ?? new Observer(cluster, kind, this.#namespace, this.#stack.signal);
    this.#observers.set(id, observer);
    return observer;
  }

  async #deleteAll(kind: Resource): Promise<void> {
    for (const cluster of this.#clusters) await deleteAll(cluster, kind, this.#namespace);
  }

  async #gone(kind: Resource): Promise<void> {
    const options = { namespace: this.#namespace, limit: 1 };
    for (const cluster of this.#clusters) {
      const isGone = async (): Promise<boolean> =>
        (await adminOf(cluster).listMetadata(kind, options)).items.length === 0;
      const isInTime = await poll(isGone, { timeoutMs: callMs, signal: this.#stack.signal });
      if (!isInTime) throw new Error(`The ${kind.plural} of ${this.#namespace} do not go.`);
    }
  }
}
