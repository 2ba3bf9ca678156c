// Measures Outrigger beside the floor and External Secrets Operator. See docs/reference/performance.md.
import { accessSync, constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { UserError } from '../src/tools/build/errors.ts';
import { startStack } from '../src/local/stack.ts';
import { measure } from './measure.ts';
import { chartOf } from './report/chart.ts';
import { tablesOf } from './report/tables.ts';
import { figuresOf } from './report/targets.ts';
import { folder, resultsFile, type Results } from './results.ts';
import { coldStart } from './workloads/cold-start.ts';

/** npm runs a script in the package's root, wherever it was called. */
function fileWith(mode: number, fault: string): (path: string) => string {
  return (path) => {
    const file = resolve(process.env.INIT_CWD ?? '.', path);
    try {
      accessSync(file, mode);
      return file;
    } catch {
      throw new InvalidArgumentError(fault);
    }
  };
}

const command = new Command('bench')
  .option('--quick', 'each workload once, and none of the largest')
  .option('--json', 'print the figures that have targets, as one object')
  .option(
    '--peer <binary>',
    'External Secrets Operator',
    fileWith(constants.X_OK, 'It is no program.'),
  )
  .option('--peer-crds <file>', 'its CRDs', fileWith(constants.R_OK, 'It cannot be read.'))
  .parse();
const options = command.opts<{ quick?: true; json?: true; peer?: string; peerCrds?: string }>();
const { quick = false, peer, peerCrds } = options;
if (!peer !== !peerCrds) command.error('error: give both --peer and --peer-crds, or neither');
if (process.platform !== 'linux') command.error('error: the benchmark needs Linux, for /proc');

const began = Date.now();
const say = (step: string): void =>
  console.error(`${((Date.now() - began) / 1000).toFixed(0).padStart(4)} s  ${step}`);

async function run(signal: AbortSignal): Promise<Results> {
  const date = new Date().toISOString().slice(0, 10);
  const machine = `${date}, ${cpus().length} cores of ${cpus()[0]?.model ?? process.arch}, Node ${process.versions.node}`;
  say('Cold starts');
  const cold = await coldStart(join(folder, 'cold-start'), quick ? 11 : 31);
  const crds = peerCrds ? [peerCrds] : [];
  // The functions are stopped whenever a standalone process starts, so it need not wait for them.
  const hosts = { workers: [], electionSettings: { handoverSeconds: 1 } };
  const stack = await startStack({ ...hosts, root: folder, crds, progress: say, signal });
  try {
    return { machine, coldStart: cold, ...(await measure(stack, { quick, peer, say })) };
  } catch (error) {
    throw stack.signal.aborted ? stack.signal.reason : error;
  } finally {
    await stack.stop();
  }
}

const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());

try {
  const results = await run(interrupted.signal);
  await writeFile(resultsFile, JSON.stringify(results));
  await writeFile(join(folder, 'chart.svg'), chartOf(results));
  say(`Every measurement and a chart are in ${folder}`);
  const tables = Object.values(tablesOf(results)).filter(Boolean);
  console.log(options.json ? JSON.stringify(figuresOf(results), null, 2) : tables.join('\n\n'));
} catch (error) {
  if (interrupted.signal.aborted) process.exit(130);
  console.error(error instanceof UserError ? error.message : error);
  process.exit(1);
}
