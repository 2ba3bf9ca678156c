import { setTimeout } from 'node:timers/promises';
import type { Stack } from '../../src/local/stack.ts';
import { Settings } from '../../src/shared/runtime/settings.ts';
import { chunks } from '../../src/shared/util/chunks.ts';
import type { Operator } from '../contenders/contender.ts';
import { Fleet } from '../fleet.ts';
import { metered, type Usage } from '../meters/meter.ts';
import { total } from '../meters/tally.ts';
import { forgetDelayed } from '../queues.ts';
import { repeat } from '../sample.ts';

/** So that one rotation's status, Event and echoes are over before the next begins. */
const gapMs = 150;

/** Rotates the keys in turn. Returns each rotation's milliseconds. */
async function rotateEach(fleet: Fleet): Promise<number[]> {
  const times: number[] = [];
  for (const key of fleet.keys) {
    times.push(await fleet.rotate(key));
    await setTimeout(gapMs);
  }
  return times;
}

/** The times of several runs, after one that warms the processes up. Each key has one reader. */
export async function latency(
  stack: Stack,
  operator: Operator,
  { rotations, runs }: { rotations: number; runs: number },
): Promise<number[][]> {
  const count = rotations * (runs + 1);
  using fleet = await Fleet.synced(stack, operator, { objects: count, sources: count });
  const times = await operator.following(fleet, () => rotateEach(fleet));
  await fleet.remove(operator);
  return chunks(times, rotations).slice(1);
}

/** The reconciles for each reader of a key that is rotated again as soon as they all have it. */
export async function burst(
  stack: Stack,
  operator: Operator,
  { readers, rotations }: { readers: number; rotations: number },
): Promise<number> {
  using fleet = await Fleet.synced(stack, operator, { objects: readers, sources: 1 });
  const [, usage] = await metered(stack, async () => {
    await repeat(rotations, () => fleet.rotate(fleet.keys[0] ?? ''));
    // Each is announced a second time.
    await setTimeout((Settings.parse({}).recheckSeconds + 2) * 1000);
    await operator.idle();
  });
  await fleet.remove(operator);
  return total(usage.api, /^GET externalsecrets$/) / readers;
}

export interface FanOut {
  seconds: number;
  usage: Usage;
}

/** Rotations of one key that has all the readers, half in each of two clusters. */
export async function fanOut(
  stack: Stack,
  operator: Operator,
  { readers, runs }: { readers: number; runs: number },
): Promise<FanOut[]> {
  using fleet = await Fleet.synced(stack, operator, { objects: readers, sources: 1, clusters: 2 });
  const rotate = async (): Promise<FanOut> => {
    await forgetDelayed(stack);
    const [[ms = NaN], usage] = await metered(stack, async () => {
      const times = await rotateEach(fleet);
      await operator.idle();
      return times;
    });
    return { seconds: ms / 1000, usage };
  };
  const results = await operator.following(fleet, () => repeat(runs, rotate));
  await fleet.remove(operator);
  return results;
}
