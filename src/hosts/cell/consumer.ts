import { loggable } from '../../shared/kube/errors.ts';
import { subjectOf, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import { readClusterMessage } from '../../shared/messages/read.ts';
import type { Batch } from '../../shared/runtime/batch.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { startDeadline, type Deadline } from '../../shared/runtime/scheduling/deadline.ts';
import { retrySeconds, untilAborted } from '../../shared/util/waiting.ts';
import { clustersOf, hostOf, sendToNotify, type Cell, type Connect } from './cell.ts';
import { deadLetter, unfinished, withFollowers } from './delivery.ts';
import type { Delivery, Handler } from './queues.ts';
import { batchedTable } from './tables/batched-table.ts';
import type { RegistryEntry } from './tables/registry-entry.ts';
import { Registry } from './tables/registry.ts';
import type { Table } from './tables/table.ts';

interface Received extends Delivery {
  message: ClusterMessage;
}

/** Takes batches from the clusters' queues to the runtime, and decides what becomes of each message. */
export function consumer(cell: Cell, runtime: Runtime, connect: Connect): Handler {
  const registry = new Registry(cell.registryTable, cell.log);

  /** The queue is the only proof of which cluster spoke. */
  async function clusterOf(queueArn: string): Promise<RegistryEntry> {
    const cluster = await registry.ofQueue(queueArn);
    if (cluster) return cluster;
    cell.log.error('No cluster in the registry has this queue', { queueArn });
    throw new UnknownQueueError();
  }

  function open(cluster: RegistryEntry, deadline: Deadline): Promise<Batch> {
    // A call that outlived the invocation would be frozen with it, and retried in the midst of a later one.
    const forBatch = (table: Table): Table => table.until?.(deadline.end) ?? table;
    const batched = {
      ...cell,
      ledgerTable: batchedTable(forBatch(cell.ledgerTable)),
      stateTable: forBatch(cell.stateTable),
    };
    const clusters = clustersOf(batched, registry, connect);
    return runtime.open(hostOf(batched, cluster), clusters, connect(cluster), deadline);
  }

  async function handleSubject(
    batch: Promise<Batch>,
    group: Received[],
    end: AbortSignal,
  ): Promise<void> {
    const messages = group.map(({ message, sentAt }) =>
      message.type === 'changed' ? { changedAt: sentAt, ...message } : message,
    );
    const interrupted = group.some((each) => each.receiveCount > 1 || each.message.attempt);
    try {
      await runtime.dispatch(await batch, messages, interrupted);
    } catch (error) {
      // After the end, the messages have been returned to their queue.
      if (error instanceof UnknownQueueError || end.aborted) throw error;
      await Promise.all(group.map((each) => defer(cell, each, error)));
    }
  }

  return async (batch, remainingMs) => {
    if (!batch[0]) return [];
    const deadline = startDeadline(cell.clock, remainingMs, cell.settings.reserveSeconds * 1000);
    const cluster = clusterOf(batch[0].queueArn);
    let opening: Promise<Batch> | undefined;
    const attempt = (deliveries: Delivery[], work: () => Promise<void>): Promise<string[]> =>
      unfinished(cell, deliveries, () => untilAborted(deadline.end, work));

    const received: Received[] = [];
    const work: Promise<string[]>[] = [];
    for (const delivery of batch) {
      const { message, fault } = readClusterMessage(delivery.body);
      const cause = fault ?? 'It has been put off too often.';
      const discard = async (): Promise<void> =>
        deadLetter(cell, (await cluster).queue.deadLetterUrl, delivery, cause);
      const isHopeless = (message?.attempt ?? 0) > cell.settings.maxDeferrals;
      if (message && !isHopeless) received.push({ ...delivery, message });
      else work.push(attempt([delivery], discard));
    }
    for (const group of Map.groupBy(received, ({ message }) => subjectOf(message)).values()) {
      const opened = (opening ??= cluster.then((entry) => open(entry, deadline)));
      work.push(attempt(group, () => handleSubject(opened, group, deadline.end)));
    }

    const failed = (await Promise.all(work)).flat();
    deadline.close();
    return withFollowers(batch, failed);
  };
}

class UnknownQueueError extends Error {
  override name = 'UnknownQueueError';
}

/** Returned to its queue, a message would block its group. A delayed copy blocks nothing. */
async function defer(cell: Cell, { message, queueArn }: Received, error: unknown): Promise<void> {
  cell.log.warn('Put a message off', { queueArn, subject: subjectOf(message), ...loggable(error) });
  // The next heartbeat is on its way, and a late one would vouch for a watcher that may be dead.
  if (message.type === 'heartbeat') return;
  const attempt = (message.attempt ?? 0) + 1;
  const later = { v: 1, type: 'later', queueArn, message: { ...message, attempt } } as const;
  await sendToNotify(cell, later, retrySeconds(cell, attempt));
  cell.metrics.count('deferrals_total');
}
