import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { MemoryTable } from '../../../src/hosts/memory/table.ts';
import { codedError } from '../../../src/shared/util/errors.ts';
import { ConfigMap } from '../../../src/shared/kinds.ts';
import { sharedGets } from '../../../src/shared/kube/shared-gets.ts';
import { systemClock } from '../../../src/shared/util/system.ts';
import { Gathering } from '../../../src/hosts/cell/gathering.ts';
import { batchedTable } from '../../../src/hosts/cell/tables/batched-table.ts';

const row = (sk, more) => ({ pk: 'p', sk, ...more });

/** `before` runs ahead of each call that reaches the table. */
function tables(before = () => undefined, gathering = new Gathering(systemClock, 0)) {
  const table = new MemoryTable();
  const calls = [];
  const through =
    (name) =>
    async (...args) => {
      calls.push(name);
      await before(name, ...args);
      return table[name](...args);
    };
  const names = ['get', 'getAll', 'query', 'write', 'putIf', 'deleteIf', 'due'];
  const shared = batchedTable(
    Object.fromEntries(names.map((name) => [name, through(name)])),
    gathering,
  );
  return { table, calls, shared };
}

test('writes that are made together take one call, even if they name the same row', async () => {
  const { table, calls, shared } = tables();
  await table.write([row('old')]);
  await Promise.all([
    shared.write([row('a'), row('both')]),
    shared.write([row('b'), row('both')], [row('old')]),
    shared.write([], [row('old')]),
  ]);
  expect(calls).toEqual(['write']);
  expect((await table.query('p')).rows.map(({ sk }) => sk)).toEqual(['a', 'b', 'both']);
});

test('reads that are made together take one call, and each gets its own row', async () => {
  const { table, calls, shared } = tables();
  await table.write([row('a'), row('b')]);
  const found = await Promise.all(['b', 'none', 'a', 'b'].map((sk) => shared.get(row(sk))));
  expect([found, calls]).toEqual([[row('b'), undefined, row('a'), row('b')], ['getAll']]);
});

test('a call waits for the rest of its batch, but not for one that is done or takes long', async () => {
  const timers = [];
  const clock = { after: (_, ring) => (timers.push(ring), () => undefined) };
  const gathering = new Gathering(clock, 3);
  const { calls, shared } = tables(undefined, gathering);
  const first = shared.write([row('a')]);
  await setImmediate();
  const second = shared.write([row('b')]);
  await setImmediate();
  expect(calls).toEqual([]);
  gathering.done();
  await Promise.all([first, second]);
  expect(calls).toEqual(['write']);

  const alone = shared.write([row('c')]);
  timers.at(-1)();
  await alone;
  expect(calls).toEqual(['write', 'write']);
});

test.each(['ValidationException', 'UnprocessedItems'])(
  '%s fails only the writer of the row',
  async (code) => {
    const { table, shared } = tables((_, puts) => {
      if (puts.some(({ sk }) => sk === 'bad')) throw codedError(code, 'Not this row');
    });
    const results = await Promise.allSettled([
      shared.write([row('bad')]),
      shared.write([row('good')]),
    ]);
    expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
    expect((await table.query('p')).rows).toEqual([row('good')]);
  },
);

test('a large write holds up no other', async () => {
  const { table, shared } = tables((_, puts) => puts.length > 1 && new Promise(() => undefined));
  void shared.write(Array.from({ length: 100 }, (_, index) => row(`many-${index}`)));
  await shared.write([row('one')]);
  expect((await table.query('p')).rows).toEqual([row('one')]);
});

test('an outage fails all who shared the call, and the next call is made afresh', async () => {
  let isDown = true;
  const { calls, shared } = tables(() => {
    if (isDown) throw codedError('ECONNRESET', 'Down');
  });
  const results = await Promise.allSettled([shared.write([row('a')]), shared.write([row('b')])]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  isDown = false;
  await shared.write([row('a')]);
  expect(calls).toEqual(['write', 'write']);
});

test('of those who create a row together, exactly the one whose row is stored is told so', async () => {
  const { table, calls, shared } = tables();
  const create = (by) => shared.putIf(row('timer', { by }), 'absent');
  expect(await Promise.all([1, 2, 3].map(create))).toEqual([true, false, false]);
  expect(await create(4)).toBe(false);
  expect([calls.length, await table.get(row('timer'))]).toEqual([2, row('timer', { by: 1 })]);
});

test('a shared read is never older than the moment at which it was asked for', async () => {
  const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
    let version = 0;
    const get = sharedGets({ get: () => scheduler.schedule(Promise.resolve(version)) });
    const ask = async () => {
      await scheduler.schedule(Promise.resolve());
      const atLeast = ++version;
      expect(await get(ConfigMap, { namespace: 'n', name: 'a' })).toBeGreaterThanOrEqual(atLeast);
    };
    await scheduler.waitFor(Promise.all(Array.from({ length: 6 }, ask)));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('only reads of the same object are shared', async () => {
  const asked = [];
  const get = sharedGets({ get: async (_, ref) => (asked.push(ref), ref.namespace) });
  const namespaces = ['a', 'b', 'a', 'a'];
  const reads = namespaces.map((namespace) => get(ConfigMap, { namespace, name: 'x' }));
  expect([await Promise.all(reads), asked.length]).toEqual([namespaces, 2]);
});
