import pLimit from 'p-limit';
import type { SourceChange } from '../../shared/kit/source.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { NotifyMessage, type FanOut } from '../../shared/messages/notify-message.ts';
import { fanOut } from '../../shared/runtime/dependencies/fan-out.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { finishAll, retrySeconds } from '../../shared/util/waiting.ts';
import { hostOf, sendToNotify, type Cell } from './cell.ts';
import { deadLetter, unfinished } from './delivery.ts';
import { countIfMissed, noteEvents, wasAnnounced } from './missed-events.ts';
import type { Delivery, Handler } from './queues.ts';
import { passToWorker } from './subscriptions.ts';
import { regionsOf, type RegistryEntry } from './tables/registry-entry.ts';
import { Registry } from './tables/registry.ts';

/** Returns what an event says has changed, or undefined if it is no backend's event. The regions are those in which clusters read. */
export type ReadChanges = (event: unknown, regions: string[]) => SourceChange[] | undefined;

const burstSeconds = 15;
/** By then the readers have the version, and nobody is woken, unless the first event was lost. */
const backupSeconds = 3;

const regionsIn = (clusters: RegistryEntry[]): string[] => [
  ...new Set(clusters.flatMap(regionsOf)),
];

const routesOf = (clusters: RegistryEntry[]): string =>
  JSON.stringify(
    clusters.map((each) => [each.name, each.queue.url, each.access.type, regionsOf(each)]),
  );

function fanOutOf({ location, version }: SourceChange, changedAt: number | undefined): FanOut {
  return { v: 1, type: 'fan-out', topic: sourceTopic(location), version, changedAt };
}

/**
 * When the store has surely stopped serving the old value. The second announcement comes a little later
 * than that, so that one reading answers a whole burst of changes.
 */
export function servedFrom(now: number, delaySeconds: number): number {
  return now + (delaySeconds - Math.min(delaySeconds / 3, burstSeconds)) * 1000;
}

/** Takes batches from the notify queue, and turns change events and delayed messages into wake-ups. */
export function notifier(cell: Cell, readChanges: ReadChanges): Handler {
  const registry = new Registry(cell.registryTable, cell.log);
  const limit = pLimit(20);
  let lastKnown: RegistryEntry[] | undefined;

  async function handle(delivery: Delivery): Promise<void> {
    const body = jsonOf(delivery.body);
    const message = NotifyMessage.safeParse(body).data;
    return message ? handleMessage(message) : handleEvent(delivery, body);
  }

  async function handleMessage(message: NotifyMessage): Promise<void> {
    if (message.type === 'fan-out') {
      const { topic, expectsEventSince, isBackup, cursor } = message;
      if (expectsEventSince !== undefined) return countIfMissed(cell, topic, expectsEventSince);
      // Beyond the first page, most readers are still waiting for their turn, and would each be woken twice.
      if (isBackup && cursor && (await wasAnnounced(cell, message))) return;
    }
    await forward(message, await recipientsOf(message));
  }

  async function handleEvent(delivery: Delivery, body: unknown): Promise<void> {
    // The clusters are the same as last time, as a rule, so their readers need not wait for the registry.
    const known = lastKnown ?? (await registry.all());
    const changes = readChanges(body, regionsIn(known));
    if (!changes) {
      const cause = 'It is no message or change event that this release knows.';
      return deadLetter(cell, cell.notifyQueue.deadLetterUrl, delivery, cause);
    }
    const changedAt = Date.parse(String(fieldOf(body, 'time'))) || undefined;
    const events = changes.map((change) => fanOutOf(change, changedAt));
    if (changes.every(({ isBackup, version }) => isBackup && version)) {
      const asBackup = { at: cell.clock.now(), isBackup: true };
      await finishAll(
        events.map((each) => sendToNotify(cell, { ...each, ...asBackup }, backupSeconds)),
      );
      return;
    }

    const [early] = await Promise.allSettled([wakeReaders(changes, known, changedAt)]);
    const [clusters] = await Promise.all([registry.all(), noteEvents(cell, events)]);
    lastKnown = clusters;
    const current = readChanges(body, regionsIn(clusters)) ?? [];
    if (early.status === 'rejected' || routesOf(clusters) !== routesOf(known))
      await wakeReaders(current, clusters, changedAt);
    await finishAll(current.map((change) => followUp(change, changedAt)));
    cell.metrics.count('changes_total');
  }

  async function recipientsOf({ queueArn }: NotifyMessage): Promise<RegistryEntry[]> {
    if (queueArn === undefined) return registry.all();
    const cluster = await registry.ofQueue(queueArn);
    if (!cluster) cell.log.warn('Dropped a message for an unknown cluster', { queueArn });
    return cluster ? [cluster] : [];
  }

  async function forward(message: NotifyMessage, clusters: RegistryEntry[]): Promise<void> {
    const send = (cluster: RegistryEntry): Promise<void> => {
      const host = hostOf(cell, cluster);
      if (message.type === 'later') return host.queue.add([message.message]);
      return cluster.access.type === 'worker' ? passToWorker(host, message) : fanOut(host, message);
    };
    await finishAll(clusters.map((cluster) => limit(send, cluster)));
  }

  async function wakeReaders(
    changes: readonly SourceChange[],
    clusters: RegistryEntry[],
    changedAt?: number,
  ): Promise<void> {
    const wake = (change: SourceChange): Promise<void> => {
      const { replicaRegion: region } = change;
      const readers = clusters.filter((each) => !region || regionsOf(each).includes(region));
      return forward({ ...fanOutOf(change, changedAt), isEvent: true }, readers);
    };
    await finishAll(changes.map(wake));
  }

  /** Also if nobody reads the key yet: a reader that comes a moment later may get the old value too. */
  async function followUp(change: SourceChange, changedAt?: number): Promise<void> {
    const message = fanOutOf(change, changedAt);
    await announceAgain(message, cell.settings.recheckSeconds);
    if (change.lag === 'minutes') await announceAgain(message, cell.settings.relistSeconds);
    if (!change.replicaRegion) cell.log.info('A source has changed', { source: change.location });
  }

  function announceAgain(message: FanOut, seconds: number): Promise<void> {
    return sendToNotify(cell, { ...message, at: servedFrom(cell.clock.now(), seconds) }, seconds);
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
