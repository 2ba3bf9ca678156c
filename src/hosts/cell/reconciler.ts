import { untilAborted, retrySeconds } from '../../shared/util/waiting.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loggable } from '../../shared/kube/errors.ts';
import { sharedGets } from '../../shared/kube/shared-gets.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import { subjectOf, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import { readClusterMessage } from '../../shared/messages/read.ts';
import type { App } from '../../shared/kit/app.ts';
import { scopeOf, type Cell } from '../../shared/runtime/cell.ts';
import { startDeadline, type Deadline } from '../../shared/runtime/scheduling/deadline.ts';
import { deadLetter, unfinished, withFollowers, type Delivery } from './delivery.ts';
import { dispatch, type Batch } from '../../shared/runtime/dispatch.ts';
import { sharedTable } from './tables/batched-table.ts';
import type { Table } from './tables/table.ts';
import { sendToNotify } from './work-queue.ts';
import type { RegistryEntry } from './tables/registry-entry.ts';
import { Registry } from './tables/registry.ts';
import { Peers } from '../../extensions/placement/peers.ts';
import { withFirstNames } from '../../shared/runtime/renames.ts';

export type Connect = (cluster: RegistryEntry) => Transport;

interface Received extends Delivery {
  message: ClusterMessage;
}

/** The `reconcile` function, less Lambda. */
export class Reconciler {
  readonly #cell: Cell;
  readonly #app: App;
  readonly #connect: Connect;
  readonly #registry: Registry;
  /** By cluster. The app is the same for as long as the process lives. */
  readonly #apps = new Map<string, App>();

  constructor(cell: Cell, app: App, connect: Connect) {
    this.#cell = cell;
    this.#app = app;
    this.#connect = connect;
    this.#registry = new Registry(cell.registryTable, cell.log);
  }

  /** Handles one batch from one cluster's queue. Returns the ids of what must be delivered again. */
  async handle(batch: readonly Delivery[], remainingMs: number): Promise<string[]> {
    if (!batch[0]) return [];
    const cell = this.#cell;
    const deadline = startDeadline(cell.clock, remainingMs, cell.settings.reserveSeconds * 1000);
    const opening = this.#open(batch[0].queueArn, deadline);

    const attempt = (deliveries: Delivery[], work: () => Promise<void>): Promise<string[]> =>
      unfinished(cell, deliveries, () => untilAborted(deadline.end, work));

    const received: Received[] = [];
    const work: Promise<string[]>[] = [];
    for (const delivery of batch) {
      const { message, fault = 'It has been put off too often.' } = readClusterMessage(
        delivery.body,
      );
      const discard = async (): Promise<void> =>
        deadLetter(cell, (await opening).scope.cluster.queue.deadLetterUrl, delivery, fault);
      const isHopeless = (message?.attempt ?? 0) > cell.settings.maxDeferrals;
      if (message && !isHopeless) received.push({ ...delivery, message });
      else work.push(attempt([delivery], discard));
    }
    for (const group of Map.groupBy(received, ({ message }) => subjectOf(message)).values()) {
      work.push(attempt(group, () => this.#handleSubject(opening, group, deadline)));
    }
    const failed = (await Promise.all(work)).flat();
    deadline.close();
    return withFollowers(batch, failed);
  }

  /** The queue is the only proof of which cluster spoke. */
  async #open(queueArn: string, deadline: Deadline): Promise<Batch> {
    const cell = this.#cell;
    const cluster = await this.#registry.ofQueue(queueArn);
    if (!cluster) {
      cell.log.error('No cluster in the registry has this queue', { queueArn });
      throw new UnknownQueueError();
    }
    // A call that outlived the invocation would be frozen with it, and retried in the midst of a later one.
    const forBatch = (table: Table): Table => table.until?.(deadline.end) ?? table;
    const batched = {
      ...cell,
      ledgerTable: sharedTable(forBatch(cell.ledgerTable)),
      stateTable: forBatch(cell.stateTable),
    };
    const scope = scopeOf(batched, cluster);
    const peers = new Peers(
      { cell: batched, registry: this.#registry, connect: this.#connect },
      cluster,
    );
    const transport = this.#connect(cluster);
    const sharedGet = sharedGets(new KubeClient(transport, deadline.work));
    const app = this.#apps.get(cluster.name) ?? (await withFirstNames(this.#app, scope));
    this.#apps.set(cluster.name, app);
    return { scope, app, transport, peers, sharedGet, deadline };
  }

  async #handleSubject(
    opening: Promise<Batch>,
    group: Received[],
    { end }: Deadline,
  ): Promise<void> {
    const messages = group.map(({ message, sentAt }) =>
      message.type === 'changed' ? { changedAt: sentAt, ...message } : message,
    );
    const interrupted = group.some(
      ({ receiveCount, message }) => receiveCount > 1 || message.attempt,
    );
    try {
      await dispatch({ ...(await opening), messages, interrupted });
    } catch (error) {
      // After the end, the messages have been returned to their queue.
      if (error instanceof UnknownQueueError || end.aborted) throw error;
      await Promise.all(group.map((each) => defer(this.#cell, each, error)));
    }
  }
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
