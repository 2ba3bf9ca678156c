import { SyncStatus } from '../../../src/controllers/external/kinds/sync.ts';
import { Overrides } from '../../../src/extensions/rollout-policy/overrides.ts';
import { fifoEnvelope } from '../../../src/shared/messages/cluster-message.ts';
import type { FanOut } from '../../../src/shared/messages/notify-message.ts';
import { sourceTopic } from '../../../src/shared/runtime/dependencies/topics.ts';
import { missing } from '../../../src/shared/unstable.ts';
import { home } from '../app.ts';
import type { Override } from '../steps.ts';
import { entry } from '../system.ts';
import type { World } from '../world.ts';

const verbs = ['hold', 'unhold', 'push', 'allow deletions', 'set policy'];
const signed = { by: 'operator', time: '2026-01-01T00:00:00Z' };

export const isOverride = (step: { do: string }): step is Override => verbs.includes(step.do);

/** Writes to the registry what the command line would, and remembers what it has asked for. */
export class Operator {
  delaySeconds = 0;
  cap = 20;
  /** By key. */
  readonly heldSince = new Map<string, number>();
  readonly #world: World;
  #orders = Overrides.parse({});

  constructor(world: World) {
    this.#world = world;
  }

  get approval(): number {
    return this.#orders.approval?.number ?? 0;
  }

  hasPushed(key: string, revision: string): boolean {
    return this.#orders.pushes.some((each) => each.location === key && each.revision === revision);
  }

  give(order: Override): void {
    if (order.do === 'set policy') [this.delaySeconds, this.cap] = [order.delay, order.cap];
    else if (order.do === 'allow deletions') this.#allowDeletions();
    else if (order.do === 'hold') this.#hold(order.key);
    else this.#unhold(order.key);
    if (order.do === 'push') this.#push(order.key);
    const deletionCap = { count: this.cap, windowSeconds: 3600 };
    void this.#world.registry.write([
      { ...entry, propagationDelay: this.delaySeconds, deletionCap, orders: this.#orders },
    ]);
    if (!('key' in order) || !order.wakes) return;
    const topic = sourceTopic(order.key);
    const message: FanOut = { v: 1, type: 'fan-out', queueArn: 'cluster', topic };
    this.#world.queues.notify.send({ body: JSON.stringify(message) });
  }

  #hold(key: string): void {
    if (this.heldSince.has(key)) return;
    this.heldSince.set(key, this.#world.time.now());
    const revision = this.#statuses()
      .flatMap(([, { sources = [] }]) => sources)
      .find((source) => source.key === key)?.revision;
    const kept = [{ location: key, revision }];
    this.#orders.holds.push({ ...signed, source: key, backend: '', kept });
  }

  #unhold(key: string): void {
    this.heldSince.delete(key);
    this.#orders.holds = this.#orders.holds.filter(({ source }) => source !== key);
  }

  #push(key: string): void {
    const revision = this.#world.secrets.read(key)?.version ?? missing;
    const time = new Date(this.#world.time.now()).toISOString();
    this.#orders.pushes.push({ ...signed, time, location: key, revision });
  }

  #allowDeletions(): void {
    const { queues, chance } = this.#world;
    this.#orders.approval = { ...signed, number: this.approval + 1 };
    for (const [name, { deletionTicket }] of this.#statuses()) {
      if (deletionTicket === undefined) continue;
      const object = { group: 'outrigger.dev', kind: 'ExternalSecret', namespace: home, name };
      queues.cluster.send(fifoEnvelope({ v: 1, type: 'wake', object }, chance));
    }
  }

  #statuses(): [name: string, SyncStatus][] {
    return this.#world.objects
      .all('ExternalSecret')
      .map(({ metadata, status = {} }) => [metadata.name, SyncStatus.parse(status)]);
  }
}
