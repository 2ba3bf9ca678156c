import { SQS } from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import type { LocalCluster } from '../../src/local/cell.ts';
import { poll } from '../../src/local/polling.ts';
import type { Stack } from '../../src/local/stack.ts';
import { Namespace, Secret } from '../../src/shared/kinds.ts';
import { create } from '../fleet.ts';
import { peakResidentMiB } from '../meters/processes.ts';
import { patienceMs } from '../observer.ts';
import { range, repeat } from '../sample.ts';

/** Peaks of resident memory. */
export interface WatcherMemory {
  objects: number;
  /** Of the watcher that saw the objects come. */
  watchingMiB: number;
  /** Of new ones, which list them. */
  listingMiB: number[];
}

/** Resolves once the new one has listed everything. */
export async function restartWatcher(stack: Stack, { name }: LocalCluster): Promise<void> {
  await stack.component(`watcher-${name}`).stop();
  await stack.component(`watcher-${name}`).start();
}

/** Fills the last cluster with Secrets up to each size in turn. Nothing must be reading its queue. */
export async function watcherMemory(
  stack: Stack,
  { sizes, runs }: { sizes: number[]; runs: number },
): Promise<WatcherMemory[]> {
  const cluster = stack.clusters.at(-1);
  if (!cluster) throw new RangeError('There is no cluster.');
  const namespace = 'bench-watched';
  const peak = (): number => peakResidentMiB(stack.component(`watcher-${cluster.name}`).pid ?? NaN);
  await create(cluster, Namespace, { name: namespace });
  const results: WatcherMemory[] = [];
  for (const objects of sizes) {
    await restartWatcher(stack, cluster);
    await pLimit(32).map(range(objects).slice(results.at(-1)?.objects), async (index) => {
      await create(
        cluster,
        Secret,
        { namespace, name: `app-${index}` },
        { data: { value: 'dg==' } },
      );
    });
    await outboxEmpty(stack, cluster);
    const watchingMiB = peak();
    await new SQS(stack.aws).purgeQueue({ QueueUrl: cluster.queue.url });
    const listingMiB = await repeat(runs, () => restartWatcher(stack, cluster).then(peak));
    results.push({ objects, watchingMiB, listingMiB });
  }
  return results;
}

async function outboxEmpty({ signal }: Stack, { watcherUrl }: LocalCluster): Promise<void> {
  const isEmpty = async (): Promise<boolean> =>
    /^outrigger_outbox_messages 0$/m.test(await (await fetch(`${watcherUrl}/metrics`)).text());
  if (await poll(isEmpty, { timeoutMs: patienceMs, everyMs: 500, signal })) return;
  throw new Error('The watcher does not catch up.');
}
