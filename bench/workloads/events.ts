// What each kind of event is billed for.
import { setTimeout } from 'node:timers/promises';
import type { LocalCluster } from '../../src/local/cell.ts';
import type { Stack } from '../../src/local/stack.ts';
import { ConfigMap } from '../../src/shared/kinds.ts';
import { Settings } from '../../src/shared/runtime/settings.ts';
import type { EventName } from '../../src/tools/cost/units.ts';
import { WatcherSettings } from '../../src/watcher/settings.ts';
import type { Operator } from '../contenders/contender.ts';
import { create, Fleet } from '../fleet.ts';
import { billed } from '../meters/billed-units.ts';
import { divided, growth, type Tally } from '../meters/tally.ts';
import { repeat } from '../sample.ts';
import { restartWatcher } from './watcher.ts';

export type EventUnits = Record<EventName, Tally>;

const count = 30;
/** So that no event has the benefit of a batch. */
const gapMs = 300;
const hundredKeys = { objects: 100, sources: 100 };
const checkSeconds = 10;
/** Ample for a hundred objects. The queues cannot tell, as they are empty between the pages too. */
const resyncMs = 10_000;

export async function eventUnits(stack: Stack, operator: Operator): Promise<EventUnits> {
  const [cluster] = stack.clusters;
  if (!cluster) throw new RangeError('There is no cluster.');

  const resync = await resyncOfOne(stack, operator, cluster);
  using fleet = await Fleet.synced(stack, operator, { objects: count, sources: 2 * count });
  const rotating = (first: number): Promise<Tally> =>
    inOneBeat(stack, (index) => fleet.rotate(fleet.keys[first + index] ?? ''));
  const [read, unread] = [await rotating(0), await rotating(count)];
  const other = await inOneBeat(stack, (index) =>
    create(cluster, ConfigMap, { namespace: 'default', name: `other-${index}` }),
  );
  const quiet = await inOneBeat(stack);
  await fleet.remove(operator);
  const [checking, rounds] = await checkRounds(stack, operator);

  return {
    heartbeat: divided(quiet, stack.clusters.length),
    change: divided(growth(quiet, unread), count),
    delivery: divided(growth(unread, read), count),
    otherChange: divided(growth(quiet, other), count),
    checkRound: divided(growth(quiet, checking), rounds),
    resync,
  };
}

/** Each cluster's heartbeat falls into this once, and so does the second announcement of a change. */
function inOneBeat(stack: Stack, act?: (index: number) => Promise<unknown>): Promise<Tally> {
  const ms = Settings.parse({}).heartbeatSeconds * 1000;
  return billed(stack, () =>
    Promise.all([
      act && repeat(count, (index) => act(index).then(() => setTimeout(gapMs))),
      setTimeout(ms, undefined, { signal: stack.signal }),
    ]),
  );
}

async function checkRounds(stack: Stack, operator: Operator): Promise<[Tally, rounds: number]> {
  const shape = { ...hundredKeys, refreshInterval: `${checkSeconds}s` };
  using fleet = await Fleet.synced(stack, operator, shape);
  // The first rounds also verify each key's readers.
  await setTimeout(2 * checkSeconds * 1000);
  const listings = (): number => stack.front.counts.get('secretsmanager:ListSecrets') ?? 0;
  const before = listings();
  const units = await inOneBeat(stack);
  const rounds = listings() - before;
  await fleet.remove(operator);
  return [units, rounds];
}

async function resyncOfOne(
  stack: Stack,
  operator: Operator,
  cluster: LocalCluster,
): Promise<Tally> {
  using fleet = await Fleet.synced(stack, operator, hundredKeys);
  const audit = async (): Promise<void> => {
    await restartWatcher(stack, cluster);
    await setTimeout(resyncMs);
    await operator.idle();
  };
  // The first also verifies each key's readers, and drops the checks of earlier workloads.
  await audit();
  const units = await billed(stack, audit);
  // The audit's follow-up would land in what is measured next. A routine audit has none.
  await setTimeout(WatcherSettings.parse({}).keepSeconds * 1000);
  await fleet.remove(operator);
  return divided(units, hundredKeys.objects);
}
