import { expect } from '@jest/globals';
import { inProcess, outrigger } from '../../support/programs/cli.ts';
import { emptyTable } from '../../support/reset.ts';

/** Every value of these tests has it, and no command may print one. */
export const mark = 'VALUE';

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
    if (!spawned && run.stderr.includes('\noutrigger: ')) throw new Error(run.stderr);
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
