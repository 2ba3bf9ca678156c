import type { Stack } from '../src/local/stack.ts';
import { running, type Operator } from './contenders/contender.ts';
import { outrigger } from './contenders/outrigger.ts';
import { Peer } from './contenders/peer.ts';
import { Standalone } from './contenders/standalone.ts';
import { atDistance } from './distance.ts';
import type { ByContender, Distant, Results } from './results.ts';
import { range } from './sample.ts';
import { busy } from './workloads/busy.ts';
import { churn } from './workloads/churn.ts';
import { eventUnits } from './workloads/events.ts';
import { bareSync, firstSync, type FirstSync } from './workloads/first-sync.ts';
import { neighbours } from './workloads/neighbours.ts';
import { rest } from './workloads/rest.ts';
import { burst, fanOut, latency } from './workloads/rotation.ts';
import { watcherMemory } from './workloads/watcher.ts';

export interface Plan {
  quick: boolean;
  /** The path of its binary. */
  peer: string | undefined;
  say(step: string): void;
}

const fleet = { objects: 1000, sources: 100 };
const distanceMs = 5;
const largeFleet = { objects: 10_000, sources: 1000 };

/** A quick run has the same workloads, but each once, and none of the largest. */
export async function measure(
  stack: Stack,
  plan: Plan,
): Promise<Omit<Results, 'machine' | 'coldStart'>> {
  const { quick, peer } = plan;
  const runs = quick ? 1 : 3;
  const own = outrigger(stack);
  const modes = ['peerTuned', 'peerDefault'] as const;
  const peers = peer ? modes.map((mode) => new Peer(stack, peer, mode)) : [];
  const operators = [own, ...peers];
  const standalone = new Standalone(stack);
  const inOneCluster = [own, standalone, ...peers];
  await own.idle();
  await own.stop();

  async function byEach<T>(
    workload: string,
    run: (operator: Operator) => Promise<T>,
    entrants = operators,
  ): Promise<ByContender<T>> {
    const results: ByContender<T> = {};
    for (const operator of entrants) {
      plan.say(`${workload}: ${operator.name}`);
      results[operator.name] = await running(operator, () => run(operator));
    }
    return results;
  }

  plan.say('Warming the servers up');
  await bareSync(stack, fleet);
  // By turns, so that a machine or an etcd that slows down does so for all.
  const rounds: ByContender<FirstSync>[] = [];
  for (const round of range(runs)) {
    const workload = `First sync ${round + 1} of ${runs}`;
    plan.say(`${workload}: floor`);
    const floor = await bareSync(stack, fleet);
    const others = await byEach(workload, (each) => syncAndRemove(stack, each), inOneCluster);
    rounds.push({ floor, ...others });
  }

  const compared = {
    firstSync: byContender(rounds),
    latency: await byEach(
      'Latency',
      (each) => latency(stack, each, { rotations: 100, runs }),
      inOneCluster,
    ),
    fanOut: await byEach('Fan-out', (each) => fanOut(stack, each, { readers: 1000, runs })),
    rest: await byEach('At rest', (each) =>
      rest(stack, each, { ...fleet, seconds: 30, intervals: runs }),
    ),
    distant: await atDistance(stack, distanceMs, (far) => {
      const entrants = [own, ...(peer ? [new Peer(far, peer, 'peerTuned')] : [])];
      return byEach('At a distance', (each) => distant(stack, each), entrants);
    }),
  };
  const alone = await running(own, () => measureAlone(stack, own, plan));
  if (quick) return { ...compared, ...alone };
  plan.say('The memory of a standalone process');
  const standaloneMiB = await running(standalone, () => Promise.resolve(standalone.peakMiB));
  return { ...compared, ...alone, standaloneMiB };
}

type Compared = 'firstSync' | 'latency' | 'fanOut' | 'rest' | 'distant';

/** These come last, as they leave their objects behind. */
async function measureAlone(
  stack: Stack,
  own: Operator,
  plan: Plan,
): Promise<Omit<Results, Compared | 'machine' | 'coldStart'>> {
  plan.say('A burst of rotations');
  const burstReconciles = await burst(stack, own, { readers: 10, rotations: 10 });
  plan.say('Changes that nothing reads');
  const churnInvocations = await churn(stack, own, 1000);
  plan.say('New objects beside a namespace in trouble');
  const small = { burstReconciles, churnInvocations, neighbours: await neighbours(stack, own, 30) };
  const large = plan.quick ? {} : await measureAtLength(stack, own, plan);
  plan.say("The watcher's memory");
  await own.pause();
  const sizes = plan.quick ? { sizes: [10_000], runs: 1 } : { sizes: [10_000, 100_000], runs: 3 };
  return { ...small, ...large, watcher: await watcherMemory(stack, sizes) };
}

async function measureAtLength(
  stack: Stack,
  own: Operator,
  plan: Plan,
): Promise<Pick<Results, 'events' | 'largeSync' | 'busy'>> {
  plan.say('What each event uses');
  const events = await eventUnits(stack, own);
  plan.say('First sync of 10,000');
  const [largeSync, synced] = await firstSync(stack, own, largeFleet);
  using large = synced;
  plan.say('New objects during a resync');
  return { events, largeSync, busy: await busy(stack, large, 60) };
}

async function syncAndRemove(stack: Stack, operator: Operator): Promise<FirstSync> {
  const [result, synced] = await firstSync(stack, operator, fleet);
  await synced.remove(operator);
  return result;
}

async function distant(stack: Stack, operator: Operator): Promise<Distant> {
  const firstSync = await syncAndRemove(stack, operator);
  const times = await latency(stack, operator, { rotations: 100, runs: 1 });
  return { firstSync, latencyMs: times.flat() };
}

function byContender<T>(rounds: ByContender<T>[]): ByContender<T[]> {
  const entries = rounds.flatMap((round) => Object.entries(round));
  const groups = Map.groupBy(entries, ([name]) => name);
  return Object.fromEntries([...groups].map(([name, own]) => [name, own.map(([, each]) => each)]));
}
