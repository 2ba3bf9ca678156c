// Two clusters of one cell check the same keys, on the memory host.
import { expect, test } from '@jest/globals';
import { Time } from '../../../reliability/simulation/time.ts';
import { clustersOf, hostOf } from '../../../src/hosts/cell/cell.ts';
import { MemoryCell, memoryEntry } from '../../../src/hosts/memory/cell.ts';
import { ConfigMap } from '../../../src/shared/kinds.ts';
import { storeIdOf } from '../../../src/shared/runtime/dependencies/source-reads.ts';
import { runRound } from '../../../src/shared/runtime/scheduling/checks/round.ts';
import {
  roundKey,
  secondsUntilDue,
} from '../../../src/shared/runtime/scheduling/checks/schedule.ts';
import { Settings } from '../../../src/shared/runtime/settings.ts';
import { silentLog, systemRandom } from '../../../src/shared/util/system.ts';

const keys = ['a', 'b', 'c', 'd'];
const checker = {
  controller: 'backend',
  object: { group: '', kind: 'ConfigMap', namespace: 'n', name: 'b' },
};

async function twoClusters({ isGlobal = true, everySeconds = 3600 } = {}) {
  const clock = new Time();
  const cell = new MemoryCell({ clock, random: systemRandom, log: silentLog });
  const versions = new Map(keys.map((key) => [key, '1']));
  const { signal } = new AbortController();

  async function cluster(name) {
    const host = hostOf(cell, memoryEntry({ name, grants: [] }));
    const asked = [];
    const source = {
      ...{ identity: name, isGlobal, locate: ({ key }) => key },
      versions: (queries) =>
        queries.map(async ({ ref }) => (asked.push(ref.key), versions.get(ref.key))),
    };
    const round = { store: storeIdOf(host, source, checker), everySeconds };
    const common = { ...round, variant: '', checker, stamp: 's', stampedAt: 0, verified: '1' };
    await host.checks.put(keys.map((key) => ({ ...common, topic: `source/${key}`, ref: { key } })));
    const batch = {
      ...{
        host,
        clusters: clustersOf(cell),
        kube: { get: async () => ({ metadata: {} }), list() {} },
      },
      app: { controllers: [{ name: 'backend', kind: ConfigMap, openSource: async () => source }] },
      deadline: { startedAt: Infinity, work: signal, checks: signal },
    };
    /** Runs the round, and returns the keys that the store was asked about. */
    return async (at) => {
      await host.timers.delete({ key: roundKey(round), name: 'check' });
      await runRound(batch, [{ type: 'wake', ...roundKey(round), at }]);
      return asked.splice(0);
    };
  }
  const fanOuts = () =>
    cell
      .queue('notify')
      .receive(10)
      .map(({ body }) => JSON.parse(body));
  return { clock, versions, fanOuts, east: await cluster('east'), west: await cluster('west') };
}

test('a cluster asks about one key that another has confirmed in this interval, and not about the rest', async () => {
  const { east, west } = await twoClusters();
  expect([await east(), (await west()).length]).toEqual([keys, 1]);
});

test('a key that has changed is confirmed for nobody who has the old version', async () => {
  const { east, west, versions, fanOuts } = await twoClusters();
  versions.set('c', '2');
  await east();
  expect(await west()).toContain('c');
  expect(fanOuts()).toMatchObject(
    ['east', 'west'].map((queueArn) => ({ queueArn, topic: 'source/c', version: '2' })),
  );
});

test.each([
  ['in the next interval', {}, 3600],
  ['of a server that each names by its URL', { isGlobal: false }, 0],
  ['at a short interval', { everySeconds: 60 }, 0],
])('each asks for itself %s', async (_, options, seconds) => {
  const { east, west, clock } = await twoClusters(options);
  await east();
  await clock.pass(seconds);
  expect(await west()).toEqual(keys);
});

test('an audit takes no answer from before it began', async () => {
  const { east, west, clock } = await twoClusters();
  await east();
  await clock.pass(10);
  expect(await west(clock.now())).toEqual(keys);
});

test("a cell's clusters are due within three minutes of each other, and another cell's at another time", () => {
  const dueIn = (checkPhase) =>
    ['east', 'west', 'north'].map((name) => {
      const host = {
        clock: { now: () => 36_900_000 },
        cluster: { name },
        checkPhase,
        settings: Settings.parse({}),
      };
      return secondsUntilDue(host, { everySeconds: 3600 });
    });
  for (const [phase, earliest] of [
    [0, 2700],
    [0.5, 900],
  ]) {
    expect(Math.min(...dueIn(phase))).toBeGreaterThanOrEqual(earliest);
    expect(Math.max(...dueIn(phase))).toBeLessThan(earliest + 180);
  }
});

test("a round's name cannot be worked out from its credential alone", () => {
  const idWith = (digestKey) =>
    storeIdOf({ cluster: { digestKey } }, { identity: 'token' }, checker);
  expect(idWith('one')).not.toBe(idWith('two'));
});
