import { expect, jest } from '@jest/globals';
import { Command } from 'commander';
import { addFleetCommands } from '../../../src/cli/fleet/commands.ts';
import { outrigger } from '../../support/programs/cli.ts';
import { emptyTable } from '../../support/reset.ts';

/** Every value of these tests has it, and no command may print one. */
export const mark = 'VALUE';

/** As the command's own main does it. To start a process for each would take most of these tests' time. */
async function inProcess(args, { env }) {
  const run = { stdout: '', stderr: '' };
  const spies = [
    jest.replaceProperty(process, 'env', { ...env, HOME: '/no/home' }),
    jest.spyOn(console, 'error').mockImplementation((text) => (run.stderr += `${text}\n`)),
    jest.spyOn(process.stdout, 'write').mockImplementation((text, done) => {
      run.stdout += text;
      done();
    }),
  ];
  const program = new Command();
  addFleetCommands(program, () => undefined);
  try {
    await program.parseAsync(args, { from: 'user' });
    return { ...run, status: process.exitCode };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) (spy.restore ?? spy.mockRestore)();
  }
}

/**
 * The command, under the keys of a viewer or an operator, so that its calls are held against their policies.
 * Only one may run at a time, unless they are `spawned`.
 */
export function commandsOf(fleet, { spawned = false } = {}) {
  const as = (person) => async (line, more) => {
    const args = typeof line === 'string' ? line.split(' ') : line;
    const all = { ...fleet.stack.env, AWS_ACCESS_KEY_ID: person, ...more };
    const env = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    const run = await (spawned ? outrigger : inProcess)(args, { env });
    expect(run.stdout + run.stderr).not.toContain(mark);
    const isJson = args.includes('--json') && args[0] !== 'logs' && run.stdout;
    return isJson ? { ...run, ...JSON.parse(run.stdout) } : run;
  };
  return { view: as('viewer'), operate: as('operator') };
}

/** Sets some of a cluster's entry. The result takes that back, and leaves the orders as they are by then. */
export async function configure(fleet, cluster, settings) {
  await fleet.editRegistry(cluster, () => settings);
  return async () => {
    const { Item } = await fleet.dynamo.get(entryOf(cluster));
    for (const name of Object.keys(settings)) Reflect.deleteProperty(Item, name);
    await fleet.dynamo.put({ TableName: 'outrigger-registry', Item });
  };
}

const entryOf = (sk) => ({ TableName: 'outrigger-registry', Key: { pk: 'cluster', sk } });

export async function emptyLedger(fleet) {
  await fleet.stack.idle();
  await emptyTable(fleet.dynamo, 'outrigger-ledger');
}

export async function stageOf(fleet, cluster, key) {
  const { Items } = await fleet.dynamo.scan({ TableName: 'outrigger-state' });
  return Items.find(({ pk }) => pk.startsWith(`stage#${cluster}#`) && pk.endsWith(key));
}
