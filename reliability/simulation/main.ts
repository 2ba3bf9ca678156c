// Runs the watcher, the runtime and the controllers through seeded faults. See docs/internals/testing.md.
import { Command, InvalidArgumentError } from 'commander';
import { cases, runCase } from './cases/index.ts';
import { run, textOf } from './run.ts';
import { scenarioOf } from './scenario.ts';
import type { Step } from './steps.ts';

function whole(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

const { seeds, from, verbose, withCases } = new Command('simulate')
  .option('--seeds <count>', 'how many seeds to run', whole, 100)
  .option('--from <seed>', 'the first seed', whole, 1)
  .option('--with-cases', 'first play the cases that are written out, and not drawn')
  .option('--verbose', "print all that happens in a failure's shrunk run")
  .parse()
  .opts<{ seeds: number; from: number; verbose?: true; withCases?: true }>();

const propertyOf = (violation = ''): string | undefined => violation.split(':')[0];

/** Drops steps for as long as the same property breaks without them. */
async function shrunk(seed: number, steps: Step[], property: string | undefined): Promise<Step[]> {
  let kept = steps;
  for (const step of steps.toReversed()) {
    const fewer = kept.filter((each) => each !== step);
    if (propertyOf((await run(seed, fewer))[0]) === property) kept = fewer;
  }
  return kept.length < steps.length ? shrunk(seed, kept, property) : kept;
}

async function report(seed: number, violations: string[]): Promise<void> {
  const steps = await shrunk(seed, scenarioOf(seed), propertyOf(violations[0]));
  const trace: string[] = [];
  const [violation] = await run(seed, steps, trace);
  const lines = verbose
    ? trace
    : steps.map((step) => `${step.at.toFixed(3).padStart(8)}  ${textOf(step)}`);
  console.log(`Seed ${seed} fails. ${violation ?? ''}\n\n${lines.join('\n')}\n`);
  console.log(`Replay it: npm run simulate -- --seeds 1 --from ${seed} --verbose`);
}

for (const name of withCases ? Object.keys(cases) : []) {
  const trace: string[] = [];
  const [violation] = await runCase(name, trace);
  if (violation === undefined) continue;
  console.log(`Case "${name}" fails. ${violation}${verbose ? `\n\n${trace.join('\n')}` : ''}`);
  process.exit(1);
}
if (withCases) console.log(`${Object.keys(cases).length} cases pass.`);

for (let seed = from; seed < from + seeds; seed++) {
  const violations = await run(seed, scenarioOf(seed));
  if (violations.length === 0) continue;
  await report(seed, violations);
  process.exit(1);
}
console.log(`Seeds ${from} to ${from + seeds - 1} pass.`);
