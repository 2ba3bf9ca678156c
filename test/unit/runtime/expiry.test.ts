// The real watchers and functions of a hub and its member, on the simulation's clock.
import { expect, test } from '@jest/globals';
import { discrepancies } from '../../../reliability/simulation/checks/expectations.ts';
import { System } from '../../../reliability/simulation/system.ts';
import { act } from '../../../reliability/simulation/user.ts';
import { World } from '../../../reliability/simulation/world.ts';

const seedWithMember = 3;
const spread = { do: 'set Spread', name: 'r', spec: { input: 'i1', children: ['one', 'each'] } };
const one = { kind: 'ConfigMap', namespace: 'home', name: 'r-one' };
const key = { group: 'example.com', kind: 'Spread', namespace: 'home', name: 'r' };

/** A hub's object whose two children in the member end at second 300. */
async function granted(observed = (app) => app) {
  const world = new World(seedWithMember);
  const system = new System(world, observed);
  const { objects: member } = world.member;
  const start = world.time.now();
  const until = (second) => world.time.pass(second - world.time.seconds);
  const endAt = (second) => {
    const expiresAt = second && start + second * 1000;
    act(world, { ...spread, spec: { ...spread.spec, ...(second && { expiresAt }) } });
  };
  const editHub = async (changes) => {
    const entry = await world.registry.get({ pk: 'cluster', sk: 'cluster' });
    await world.registry.write([{ ...entry, ...changes }]);
  };
  const children = () => member.all('ConfigMap').length;
  act(world, { do: 'set input', name: 'i1', value: 'one' });
  act(world, { do: 'choose', namespace: 'n1', isChosen: true });
  endAt(300);
  await until(20);
  return {
    ...{ world, system, member, until, endAt, editHub, children },
    stopHub: (seconds = 1000) => world.weather.begin('the hub is down', seconds, 1, world.chance),
    suspend: (object) => editHub({ orders: { suspensions: [{ by: 'me', time: '', object }] } }),
    rows: async () => (await world.state.query('expiries#member')).rows,
    async expectEndAt(second) {
      await until(second - 1);
      expect(children()).toBe(2);
      await until(second + 2);
      expect(children()).toBe(0);
    },
  };
}

test.each([
  ['is down', (it) => it.stopHub()],
  ['is suspended', (it) => it.suspend()],
  ['has the object suspended', (it) => it.suspend(key)],
  ['is no hub any more', (it) => it.editHub({ hub: false })],
  ['fails to reconcile', (it) => act(it.world, { do: 'delete', kind: 'ConfigMap', name: 'i1' })],
])('children end on time while the hub %s, though the ledger is lost', async (_, disturb) => {
  const it = await granted();
  await disturb(it);
  await it.until(100);
  it.system.cause('ledger is lost', 0);
  await it.expectEndAt(300);
});

test('a hub that is back tells the truth, brings nothing back, and leaves no row', async () => {
  const it = await granted();
  it.stopHub(400);
  await it.expectEndAt(300);
  const { revision } = it.member;
  await it.until(700);
  expect(discrepancies(it.world)).toEqual([]);
  expect(it.world.objects.all('Spread')[0].status.remote).toBeUndefined();
  expect([it.member.revision, await it.rows()]).toEqual([revision, []]);
});

test.each([
  ['extended', 500],
  ['shortened', 150],
])('a time that was %s before the hub went down holds', async (_, second) => {
  const it = await granted();
  it.endAt(second);
  await it.until(30);
  it.stopHub();
  await it.expectEndAt(second);
});

test('children whose time was taken off stay, and those that had ended return with a new one', async () => {
  const it = await granted();
  it.endAt(undefined);
  await it.until(30);
  it.stopHub(300);
  await it.until(400);
  expect([it.children(), await it.rows()]).toEqual([2, []]);
  it.endAt(450);
  await it.until(420);
  it.stopHub(60);
  await it.expectEndAt(450);
  it.endAt(800);
  await it.expectEndAt(800);
});

test('the time goes with a deleted object, and does not end the one that is restored', async () => {
  const it = await granted();
  act(it.world, { do: 'delete', kind: 'Spread', name: 'r' });
  await it.until(30);
  expect([it.children(), await it.rows()]).toEqual([0, []]);
  it.endAt(500);
  await it.until(40);
  it.stopHub();
  await it.expectEndAt(500);
});

test('children end on time when the hub has lost their owner', async () => {
  const it = await granted();
  it.world.objects.patch(key, { metadata: { finalizers: null } }, 'user');
  it.world.objects.delete(key, 'user');
  await it.expectEndAt(300);
  expect(await it.rows()).toEqual([]);
});

test('children that were made with no word of their time get it at the resync after an upgrade', async () => {
  let isUpgraded = false;
  const it = await granted(({ controllers }) => ({
    controllers: controllers.map((controller) => ({
      ...controller,
      async reconcile(...args) {
        const { remote, ...rest } = await controller.reconcile(...args);
        const untimed = remote.map((share) => ({ ...share, expiresAt: undefined }));
        return { ...rest, remote: isUpgraded ? remote : untimed };
      },
    })),
  }));
  expect(await it.rows()).toEqual([]);
  isUpgraded = true;
  await it.editHub({ revision: 'upgraded' });
  await it.until(100);
  it.stopHub();
  await it.expectEndAt(300);
});

test('no edit in the member keeps a child', async () => {
  const it = await granted();
  it.stopHub();
  const annotations = { 'outrigger.dev/prune': 'false', 'outrigger.dev/owner-uid': 'another' };
  const metadata = { annotations, finalizers: ['example.com/keep'] };
  it.member.patch(one, { metadata, data: { value: 'mine' } }, 'user');
  await it.expectEndAt(300);
});

test("somebody else's object under a child's name stays", async () => {
  const it = await granted();
  it.stopHub();
  act(it.world, { ...one, do: 'replace with a foreign', inMember: 'home' });
  const theirs = it.member.get(one);
  await it.until(310);
  expect(it.member.all('ConfigMap')).toEqual([theirs]);
});

test('a deletion that fails is tried again within seconds, however long the hub has been down', async () => {
  const it = await granted();
  it.stopHub();
  it.system.restartWatcher(0);
  act(it.world, { ...one, do: 'edit', inMember: 'home' });
  await it.until(299);
  it.world.weather.begin('kube refuses deletions', 4, 1, it.world.chance);
  await it.until(302);
  expect(it.children()).toBe(2);
  await it.until(310);
  expect(it.children()).toBe(0);
});
