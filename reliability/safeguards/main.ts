// Shows that the simulation bites: removes each safeguard in turn, and looks for a case or a seed that fails.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { fieldOf } from '../../src/shared/kube/objects.ts';
import { removals } from './removals.ts';

const mostSeeds = '2000';

async function failureWithout(name: string): Promise<string | undefined> {
  const args = [
    join(import.meta.dirname, 'without.ts'),
    name,
    '--with-cases',
    '--seeds',
    mostSeeds,
  ];
  try {
    await promisify(execFile)(process.execPath, args);
    return undefined;
  } catch (error) {
    // A crash of the simulation catches nothing.
    const [failure] = /^(Seed \d+|Case ".*") fails.*/m.exec(String(fieldOf(error, 'stdout'))) ?? [];
    if (failure === undefined) throw error;
    return failure;
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(removals);
await pLimit(availableParallelism()).map(names, async (name) => {
  const failure = await failureWithout(name);
  console.log(`${name}: ${failure ?? `NOT CAUGHT by ${mostSeeds} seeds`}`);
  if (failure === undefined) process.exitCode = 1;
});
