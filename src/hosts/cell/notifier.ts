import pLimit from 'p-limit';
import type { SourceChange } from '../../shared/kit/source.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { NotifyMessage } from '../../shared/messages/notify-message.ts';
import { fanOut } from '../../shared/runtime/dependencies/fan-out.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { finishAll, retrySeconds } from '../../shared/util/waiting.ts';
import { hostOf, sendToNotify, type Cell } from './cell.ts';
import { deadLetter, unfinished } from './delivery.ts';
import { countIfMissed, noteEvent } from './missed-events.ts';
import type { Delivery } from './queues.ts';
import { regionsOf, type RegistryEntry } from './tables/registry-entry.ts';
import { Registry } from './tables/registry.ts';

/** Returns what an event says has changed, or undefined if it is no backend's event. The regions are those in which clusters read. */
export type ReadChanges = (event: unknown, regions: string[]) => SourceChange[] | undefined;

/** Takes batches from the notify queue, and turns change events and delayed messages into wake-ups. */
export class Notifier {
  readonly #cell: Cell;
  readonly #readChanges: ReadChanges;
  readonly #registry: Registry;
  readonly #limit = pLimit(20);

  constructor(cell: Cell, readChanges: ReadChanges) {
    this.#cell = cell;
    this.#readChanges = readChanges;
    this.#registry = new Registry(cell.registryTable, cell.log);
  }

  /** Returns the ids of what must be delivered again. The queue has no order, so that blocks nothing. */
  async handle(batch: readonly Delivery[]): Promise<string[]> {
    const cell = this.#cell;
    const work = batch.map(async (delivery) => {
      const failed = await unfinished(cell, [delivery], () => this.#handleOne(delivery));
      if (failed.length === 0) return [];
      const seconds = retrySeconds(cell, delivery.receiveCount);
      // If this fails too, the visibility timeout brings the message back.
      await cell.queues
        .redeliver(cell.notifyQueue.url, delivery.receipt, seconds)
        .catch(() => undefined);
      return failed;
    });
    return (await Promise.all(work)).flat();
  }

  async #handleOne(delivery: Delivery): Promise<void> {
    const body = jsonOf(delivery.body);
    const message = NotifyMessage.safeParse(body).data;
    if (message?.type === 'fan-out' && message.expectsEventSince !== undefined)
      return countIfMissed(this.#cell, message.topic, message.expectsEventSince);
    if (message) return this.#forward(message, await this.#clustersOf(message));
    const clusters = await this.#registry.all();
    const changes = this.#readChanges(body, [...new Set(clusters.flatMap(regionsOf))]);
    if (!changes) {
      const cause = 'It is no message or change event that this release knows.';
      return deadLetter(this.#cell, this.#cell.notifyQueue.deadLetterUrl, delivery, cause);
    }
    const changedAt = Date.parse(String(fieldOf(body, 'time'))) || undefined;
    const topics = changes.map(({ location }) => sourceTopic(location));
    await finishAll([
      ...changes.map((change) => this.#announce(change, clusters, changedAt)),
      noteEvent(this.#cell, topics),
    ]);
    if (changes.length > 0) this.#cell.metrics.count('changes_total');
  }

  async #forward(message: NotifyMessage, clusters: RegistryEntry[]): Promise<void> {
    const work = clusters.map((cluster) => {
      const host = hostOf(this.#cell, cluster);
      return this.#limit(() =>
        message.type === 'later' ? host.queue.add([message.message]) : fanOut(host, message),
      );
    });
    await finishAll(work);
  }

  async #clustersOf({ queueArn }: NotifyMessage): Promise<RegistryEntry[]> {
    if (queueArn === undefined) return this.#registry.all();
    const cluster = await this.#registry.ofQueue(queueArn);
    if (!cluster) this.#cell.log.warn('Dropped a message for an unknown cluster', { queueArn });
    return cluster ? [cluster] : [];
  }

  async #announce(
    { location, version, lag, replicaRegion }: SourceChange,
    clusters: RegistryEntry[],
    changedAt?: number,
  ): Promise<void> {
    const cell = this.#cell;
    const message = {
      v: 1,
      type: 'fan-out',
      topic: sourceTopic(location),
      version,
      changedAt,
    } as const;
    const mayRead = (cluster: RegistryEntry): boolean =>
      replicaRegion === undefined || regionsOf(cluster).includes(replicaRegion);
    await this.#forward(message, clusters.filter(mayRead));
    // Also if nobody reads the key yet: a reader that comes a moment later may get the old value too.
    await sendToNotify(cell, message, cell.settings.recheckSeconds);
    if (lag === 'minutes') await sendToNotify(cell, message, cell.settings.relistSeconds);
    if (replicaRegion === undefined) cell.log.info('A source has changed', { source: location });
  }
}
