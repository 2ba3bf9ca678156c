import pLimit from 'p-limit';
import type { SourceChange } from '../../shared/kit/source.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { NotifyMessage } from '../../shared/messages/notify-message.ts';
import { fanOut } from '../../shared/runtime/dependencies/fan-out.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { finishAll, retrySeconds } from '../../shared/util/waiting.ts';
import { hostOf, sendToNotify, type Cell } from './cell.ts';
import { deadLetter, unfinished } from './delivery.ts';
import { countIfMissed, noteEvent } from './missed-events.ts';
import type { Delivery, Handler } from './queues.ts';
import { regionsOf, type RegistryEntry } from './tables/registry-entry.ts';
import { Registry } from './tables/registry.ts';

/** Returns what an event says has changed, or undefined if it is no backend's event. The regions are those in which clusters read. */
export type ReadChanges = (event: unknown, regions: string[]) => SourceChange[] | undefined;

/** Takes batches from the notify queue, and turns change events and delayed messages into wake-ups. */
export function notifier(cell: Cell, readChanges: ReadChanges): Handler {
  const registry = new Registry(cell.registryTable, cell.log);
  const limit = pLimit(20);

  async function handle(delivery: Delivery): Promise<void> {
    const body = jsonOf(delivery.body);
    const message = NotifyMessage.safeParse(body).data;
    if (message?.type === 'fan-out' && message.expectsEventSince !== undefined)
      return countIfMissed(cell, message.topic, message.expectsEventSince);
    if (message) return forward(message, await recipientsOf(message));

    const clusters = await registry.all();
    const changes = readChanges(body, [...new Set(clusters.flatMap(regionsOf))]);
    if (!changes) {
      const cause = 'It is no message or change event that this release knows.';
      return deadLetter(cell, cell.notifyQueue.deadLetterUrl, delivery, cause);
    }
    const changedAt = Date.parse(String(fieldOf(body, 'time'))) || undefined;
    const topics = changes.map(({ location }) => sourceTopic(location));
    await finishAll([
      ...changes.map((change) => wakeReaders(change, clusters, changedAt)),
      noteEvent(cell, topics),
    ]);
    if (changes.length > 0) cell.metrics.count('changes_total');
  }

  async function recipientsOf({ queueArn }: NotifyMessage): Promise<RegistryEntry[]> {
    if (queueArn === undefined) return registry.all();
    const cluster = await registry.ofQueue(queueArn);
    if (!cluster) cell.log.warn('Dropped a message for an unknown cluster', { queueArn });
    return cluster ? [cluster] : [];
  }

  async function forward(message: NotifyMessage, clusters: RegistryEntry[]): Promise<void> {
    const send = (host: Host): Promise<void> =>
      message.type === 'later' ? host.queue.add([message.message]) : fanOut(host, message);
    await finishAll(clusters.map((cluster) => limit(send, hostOf(cell, cluster))));
  }

  async function wakeReaders(
    { location, version, lag, replicaRegion }: SourceChange,
    clusters: RegistryEntry[],
    changedAt?: number,
  ): Promise<void> {
    const topic = sourceTopic(location);
    const message = { v: 1, type: 'fan-out', topic, version, changedAt } as const;
    const mayRead = (cluster: RegistryEntry): boolean =>
      replicaRegion === undefined || regionsOf(cluster).includes(replicaRegion);
    await forward(message, clusters.filter(mayRead));
    // Also if nobody reads the key yet: a reader that comes a moment later may get the old value too.
    await sendToNotify(cell, message, cell.settings.recheckSeconds);
    if (lag === 'minutes') await sendToNotify(cell, message, cell.settings.relistSeconds);
    if (replicaRegion === undefined) cell.log.info('A source has changed', { source: location });
  }

  // The queue has no order, so a message that comes again blocks nothing.
  return async (batch) => {
    const work = batch.map(async (delivery) => {
      const failed = await unfinished(cell, [delivery], () => handle(delivery));
      if (failed.length === 0) return [];
      const seconds = retrySeconds(cell, delivery.receiveCount);
      // If this fails too, the visibility timeout brings the message back.
      await cell.queues
        .redeliver(cell.notifyQueue.url, delivery.receipt, seconds)
        .catch(() => undefined);
      return failed;
    });
    return (await Promise.all(work)).flat();
  };
}
