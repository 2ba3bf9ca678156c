import type { Transport } from '../../shared/kube/transport.ts';
import { subjectOf } from '../../shared/messages/cluster-message.ts';
import { readClusterMessage } from '../../shared/messages/read.ts';
import type { Batch } from '../../shared/runtime/batch.ts';
import type { Host, ServedCluster } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { startDeadline, type Deadline } from '../../shared/runtime/scheduling/deadline.ts';
import { untilAborted } from '../../shared/util/waiting.ts';
import { clustersOf, hostOf, type Cell, type Connect } from './cell.ts';
import { defer, isHopeless, isSuspect, setApart, type Received } from './deferral.ts';
import { deadLetter, unfinished, withFollowers } from './delivery.ts';
import { Fence } from './fence.ts';
import { Gathering } from './gathering.ts';
import type { Delivery, Handler } from './queues.ts';
import { batchedTable } from './tables/batched-table.ts';
import { loadState } from './tables/states.ts';
import type { RegistryEntry } from './tables/registry-entry.ts';
import { Registry } from './tables/registry.ts';
import { indexRows } from './tables/rows.ts';
import type { Table } from './tables/table.ts';

/** Gives a batch its cluster. */
export type Serve = (
  host: Host,
  transport: Transport,
  deadline: Deadline,
  entry: RegistryEntry,
) => ServedCluster | Promise<ServedCluster>;

function behindFence(): Serve {
  const fence = new Fence();
  return (host, transport, deadline) => fence.around(host, transport, deadline);
}

/** Takes batches from the clusters' queues to the runtime, and decides what becomes of each message. */
export function consumer(
  cell: Cell,
  runtime: Runtime,
  connect: Connect,
  serve: Serve = behindFence(),
): Handler {
  const registry = new Registry(cell.registryTable, cell.log);

  /** The queue is the only proof of which cluster spoke. */
  async function clusterOf(queueArn: string): Promise<RegistryEntry> {
    const cluster = await registry.ofQueue(queueArn);
    if (cluster) return cluster;
    cell.log.error('No cluster in the registry has this queue', { queueArn });
    throw new UnknownQueueError();
  }

  /** A call that outlived the invocation would be frozen with it, and retried in the midst of a later one. */
  function cellFor({ end }: Deadline, gathering: Gathering): Cell {
    const forBatch = (table: Table): Table => table.until?.(end) ?? table;
    const ledgerTable = batchedTable(forBatch(cell.ledgerTable), gathering);
    return { ...cell, ledgerTable, stateTable: forBatch(cell.stateTable) };
  }

  /** The keys' states are loaded beside the cluster's entry, and not after it. */
  async function open(
    entry: Promise<RegistryEntry>,
    received: readonly Received[],
    deadline: Deadline,
    gathering: Gathering,
  ): Promise<Batch> {
    const name = registry.lastNameOf(received[0]?.queueArn ?? '') ?? '';
    const rows = indexRows(cellFor(deadline, new Gathering(cell.clock, 0)), name);
    const messages = received.map(({ message }) => message);
    const preloaded = runtime.preload(name, { load: (key) => loadState(rows, key) }, messages);
    const [cluster, batched] = [await entry, cellFor(deadline, gathering)];
    const clusters = clustersOf(batched, registry, connect);
    const served = await serve(hostOf(batched, cluster), connect(cluster), deadline, cluster);
    const batch = await runtime.open(served, clusters, deadline);
    return cluster.name === name ? { ...batch, preloaded } : batch;
  }

  async function handleSubject(
    batch: Promise<Batch>,
    group: Received[],
    end: AbortSignal,
  ): Promise<void> {
    const messages = group.map(({ message, sentAt }) =>
      message.type === 'changed' ? { changedAt: sentAt, ...message } : message,
    );
    const interrupted = group.some(
      (each) => each.receiveCount > 1 || (each.message.suspect ?? each.message.attempt),
    );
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
      if (message && !isHopeless(cell, message)) received.push({ ...delivery, message });
      else work.push(attempt([delivery], discard));
    }
    const groups = [...Map.groupBy(received, ({ message }) => subjectOf(message)).values()];
    const suspects = groups.length > 1 ? groups.filter((group) => group.some(isSuspect)) : [];
    const trusted = groups.filter((each) => !suspects.includes(each));
    const gathering = new Gathering(cell.clock, trusted.length);
    for (const group of trusted) {
      const opened = (opening ??= open(cluster, trusted.flat(), deadline, gathering));
      const handled = attempt(group, () => handleSubject(opened, group, deadline.end));
      work.push(handled.finally(() => gathering.done()));
    }
    work.push(
      ...suspects.map((group, place) =>
        attempt(group, () => cluster.then(() => setApart(cell, group, place))),
      ),
    );

    const failed = (await Promise.all(work)).flat();
    deadline.close();
    return withFollowers(batch, failed);
  };
}

class UnknownQueueError extends Error {
  override name = 'UnknownQueueError';
}
