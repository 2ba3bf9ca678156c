import { setTimeout } from 'node:timers/promises';
import { sqsQueues } from '../../src/hosts/aws/sqs.ts';
import type { Stack } from '../../src/local/stack.ts';
import { fifoEnvelope } from '../../src/shared/messages/cluster-message.ts';
import { systemRandom } from '../../src/shared/util/system.ts';
import type { Fleet } from '../fleet.ts';
import { metered } from '../meters/meter.ts';
import { total } from '../meters/tally.ts';
import { range } from '../sample.ts';

export interface Busy {
  idleMs: number[];
  busyMs: number[];
  /** How many objects the resync got through each second meanwhile. */
  resyncRate: number;
}

/** Out of step with the resync's pages, so that the new objects meet it at every point of one. */
const everyMs = 730;

/**
 * Times new objects from their creation to Ready. They come by the clock: to wait for each before making
 * the next would take fewer samples when it is slow.
 */
export function timeNewObjects(fleet: Fleet, first: number, samples: number): Promise<number[]> {
  return Promise.all(
    range(samples).map(async (index) => {
      await setTimeout((index + 1) * everyMs);
      const newcomer = [fleet.readerAt(fleet.firstCluster, first + index)];
      await fleet.create(newcomer);
      const created = performance.now();
      await fleet.ready(newcomer);
      return performance.now() - created;
    }),
  );
}

/** New objects in a synced fleet, and then while all its objects are reconciled, as after a deployment. */
export async function busy(stack: Stack, fleet: Fleet, samples: number): Promise<Busy> {
  const objects = fleet.readers.length;
  const idleMs = await timeNewObjects(fleet, objects, samples);
  const resync = fifoEnvelope({ v: 1, type: 'resync' }, systemRandom);
  await sqsQueues(stack.aws).send(fleet.firstCluster.queue.url, [resync]);
  const [busyMs, usage] = await metered(stack, () =>
    timeNewObjects(fleet, objects + samples, samples),
  );
  const resynced = total(usage.api, /^GET externalsecrets$/) - samples;
  if (resynced <= samples || resynced >= objects)
    throw new Error('The resync did not run throughout.');
  return { idleMs, busyMs, resyncRate: resynced / ((samples * everyMs) / 1000) };
}
