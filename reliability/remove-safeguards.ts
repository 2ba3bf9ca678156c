// Shows that the simulation bites: removes each safeguard in a copy of the source, and looks for a seed that fails.
import { execFile } from 'node:child_process';
import { cp, mkdtemp, readdir, rm, symlink } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { inPackage } from '../src/tools/build/paths.ts';
import { fieldOf } from '../src/shared/kube/objects.ts';

const run = promisify(execFile);
const folder = inPackage('reliability/safeguards');
const mostSeeds = '2000';

async function verdictOn(name: string): Promise<string | undefined> {
  const cwd = await mkdtemp(join(tmpdir(), 'outrigger-safeguard-'));
  try {
    for (const part of ['src', 'reliability', 'package.json']) {
      await cp(inPackage(part), join(cwd, part), { recursive: true });
    }
    await symlink(inPackage('node_modules'), join(cwd, 'node_modules'));
    await run('git', ['apply', join(folder, `${name}.patch`)], { cwd });
    return await run(process.execPath, ['reliability/simulation/main.ts', '--seeds', mostSeeds], {
      cwd,
    }).then(
      () => undefined,
      (error: unknown) => {
        // A crash of the simulation catches nothing.
        const [failure] = /^Seed \d+ fails.*/.exec(String(fieldOf(error, 'stdout'))) ?? [];
        if (failure === undefined) throw error;
        return failure;
      },
    );
  } finally {
    await rm(cwd, { recursive: true });
  }
}

const all = (await readdir(folder)).map((file) => basename(file, '.patch'));
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
await pLimit(availableParallelism()).map(names, async (name) => {
  const verdict = await verdictOn(name);
  console.log(`${name}: ${verdict ?? `NOT CAUGHT by ${mostSeeds} seeds`}`);
  if (verdict === undefined) process.exitCode = 1;
});
