// Injects faults into the local stack under steady rotation, and counts the harm. See docs/internals/testing.md.
import { Command } from 'commander';
import { poll } from '../../src/local/polling.ts';
import { startStack, type Stack } from '../../src/local/stack.ts';
import { inflict } from './faults.ts';
import type { Harm } from './harm.ts';
import { Leaks } from './leaks.ts';
import { Workload } from './workload.ts';

const { quick } = new Command('chaos')
  .option('--quick', '100 objects, and each fault once')
  .parse()
  .opts<{ quick?: true }>();

const size = quick ? { objects: 100, faults: 12 } : { objects: 1000, faults: 50 };
const clusters = ['east', 'west', 'north'];
const mostSecondsToConverge = 600;

const began = Date.now();
const secondsSince = (time: number): number => Math.round((Date.now() - time) / 1000);
const say = (text: string): void =>
  console.error(`${String(secondsSince(began)).padStart(4)} s  ${text}`);

/** Undefined if some target is still stale or lost when the time is up. */
async function secondsToConverge(
  workload: Workload,
  { signal }: Stack,
): Promise<number | undefined> {
  const since = Date.now();
  const isWhole = ({ stale, lost }: Harm): boolean => stale.length + lost.length === 0;
  const options = { timeoutMs: mostSecondsToConverge * 1000, everyMs: 3000, signal };
  const converged = await poll(async () => isWhole(await workload.harm()), options);
  return converged ? secondsSince(since) : undefined;
}

async function survives(stack: Stack, leaks: Leaks): Promise<boolean> {
  say(`Creating ${size.objects} objects`);
  const workload = await Workload.create(stack, size.objects);
  if ((await secondsToConverge(workload, stack)) === undefined) {
    throw new Error(`The objects do not sync, even with no faults. See ${stack.workspace.logs}`);
  }

  const changes = await workload.churnDuring(inflict(stack, size.faults, say));
  say('The faults are over');
  const seconds = await secondsToConverge(workload, stack);

  const found = { ...(await workload.harm()), 'leaked values': await leaks.found(stack) };
  console.log(
    `${size.objects} objects in ${clusters.length} clusters, ${size.faults} faults, ` +
      `${changes} rotations and as many edits`,
  );
  for (const [harm, cases] of Object.entries(found)) {
    console.log([`${harm}: ${cases.length}`, ...cases.slice(0, 10)].join('\n  '));
  }
  console.log(
    `time to converge: ${seconds ?? `more than ${mostSecondsToConverge}`} s\nlogs: ${stack.workspace.logs}`,
  );
  return seconds !== undefined && Object.values(found).flat().length === 0;
}

const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());

const leaks = new Leaks();
const stack = await startStack({
  clusters,
  root: '.outrigger/chaos',
  // So that heartbeats meet the faults too.
  settings: { heartbeatSeconds: 10 },
  progress: say,
  onCall: (call) => leaks.hear(call),
  signal: interrupted.signal,
});
try {
  process.exitCode = (await survives(stack, leaks)) ? 0 : 1;
} catch (error) {
  if (!interrupted.signal.aborted) throw error;
  process.exitCode = 130;
} finally {
  await stack.stop();
}
