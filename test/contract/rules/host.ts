// What the runtime relies on of its ports, whichever host gives them.
import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import * as z from 'zod';
import { hostOf } from '../../../src/hosts/cell/cell.ts';
import { memoryEntry } from '../../../src/hosts/memory/cell.ts';
import { eventually } from '../../support/eventually.ts';

const keyOf = (name) => ({ controller: 'c', object: { group: '', kind: 'Secret', name } });
const [a, b] = [keyOf('a'), keyOf('b')];
const on = (key, version, topic = 'source/k') => ({ key, topic, variant: '', version });
const stateWith = (seen) => ({
  dependencies: [{ topic: 'source/k', variant: '', version: '2' }],
  ...{ seen: [seen], at: 2, storedAt: 1, failures: 0 },
});
const Count = z.object({ n: z.number() });

export default function hostRules(open) {
  let cell, take, entry, host, neighbour;
  beforeEach(async () => {
    const opened = await open();
    ({ cell, take } = opened);
    const name = randomUUID();
    entry = { ...memoryEntry({ name, grants: [] }), queue: await opened.queueOf(name) };
    host = hostOf(cell, entry);
    neighbour = hostOf(cell, { ...entry, name: `${name}-2` });
  });

  async function received(url, count) {
    const bodies = [];
    await eventually(async () => expect(bodies.push(...(await take(url)))).toBe(count));
    return bodies.map((body) => JSON.parse(body));
  }

  test('the work queue takes more messages than one call of a queue holds', async () => {
    const wakes = Array.from({ length: 23 }, (_, n) => ({ v: 1, type: 'wake', ...keyOf(`n${n}`) }));
    await host.queue.add(wakes);
    expect(await received(entry.queue.url, 23)).toEqual(expect.arrayContaining(wakes));
  });

  test("a delayed message and a fan-out go to the notify queue, and name their cluster's", async () => {
    const message = { v: 1, type: 'resync' };
    await host.queue.addAfter(message, 0.2);
    await host.queue.fanOut({ topic: 'source/k' });
    const common = { v: 1, queueArn: entry.queue.arn };
    expect(await received(cell.notifyQueue.url, 2)).toEqual(
      expect.arrayContaining([
        { ...common, type: 'later', message },
        { ...common, type: 'fan-out', topic: 'source/k' },
      ]),
    );
  });

  test('a record replaces versions and drops what is no longer read, and with no state forgets the key', async () => {
    const { dependencies } = host;
    await dependencies.put([on(a, 'unknown'), on(a, 'unknown', 'source/old'), on(b, '1')]);
    const state = stateWith('u/1');
    await dependencies.record(a, state, [on(a, '2')], [on(a, '', 'source/old')]);
    expect(await dependencies.load(a)).toEqual(state);
    expect(await dependencies.all('source/k')).toEqual([on(a, '2'), on(b, '1')]);
    expect(await dependencies.all('source/old')).toEqual([]);

    await dependencies.record(a, undefined, [], state.dependencies);
    expect(await dependencies.load(a)).toBeUndefined();
    expect(await dependencies.all('source/k')).toEqual([on(b, '1')]);
  });

  test("a controller's states come in the order of their names, without those of placements", async () => {
    const { dependencies } = host;
    const placement = { ...a, object: { ...a.object, hub: 'hub' } };
    for (const key of [b, a, placement, { ...a, controller: 'other' }])
      await dependencies.record(key, stateWith(JSON.stringify(key)), [], []);
    const page = (cursor) => dependencies.states('c', a.object, { limit: 5, cursor });
    const [ofA, ofB] = [a, b].map((key) => [key.object.name, stateWith(JSON.stringify(key))]);
    expect([await page(), await page('a')]).toEqual([{ items: [ofA, ofB] }, { items: [ofB] }]);
  });

  test('a state with the most dependencies that a key may have is stored, without their versions', async () => {
    const dependencies = Array.from({ length: 4000 }, (_, index) => ({
      ...{ topic: `object/ConfigMap/${'n'.repeat(30)}/c-${index}`, variant: '' },
      version: `${randomUUID()}/123456789`,
    }));
    await host.dependencies.record(a, { ...stateWith('u/1'), dependencies }, [], []);
    expect((await host.dependencies.load(a)).dependencies).toEqual(
      dependencies.map((each) => ({ ...each, version: 'unknown' })),
    );
  });

  test("the dependents of one thing come a page at a time, and are one cluster's alone", async () => {
    await host.dependencies.put([on(a, '1'), on(b, '1')]);
    const first = await host.dependencies.page('source/k', { limit: 1 });
    const second = await host.dependencies.page('source/k', { limit: 5, cursor: first.cursor });
    expect([first.items, second]).toEqual([[on(a, '1')], { items: [on(b, '1')] }]);
    expect(await neighbour.dependencies.all('source/k')).toEqual([]);
  });

  test('the index is rebuilt once, and again after a failed rebuild, new grants, or an invalidation', async () => {
    const rebuilds = async ({ dependencies }) => {
      let isRebuilt = false;
      await dependencies.ensureBuilt(async () => void (isRebuilt = true));
      return isRebuilt;
    };
    const granted = hostOf(cell, { ...entry, grants: [{ namespaces: ['*'] }] });
    await expect(
      host.dependencies.ensureBuilt(() => Promise.reject(new Error('cut'))),
    ).rejects.toThrow('cut');
    expect([await rebuilds(host), await rebuilds(host)]).toEqual([true, false]);
    await host.dependencies.invalidateIfChanged();
    expect(await rebuilds(host)).toBe(false);
    // The grant is given and taken back between two heartbeats.
    await granted.dependencies.invalidateIfChanged();
    expect([await rebuilds(host), await rebuilds(granted)]).toEqual([true, true]);
    await granted.dependencies.invalidate();
    expect(await rebuilds(granted)).toBe(true);
  });

  test('a timer that was set anew is neither postponed nor deleted by whoever read the old one', async () => {
    const { timers } = host;
    const [old, anew] = [1, 2].map((at) => ({ key: a, name: 'again', at, due: at }));
    expect([await timers.add(old), await timers.add(anew)]).toEqual([true, false]);
    await timers.put([anew]);
    expect([await timers.postpone(old, 9), await timers.deleteIfSame(old)]).toEqual([false, false]);
    expect(await timers.of(a)).toEqual([anew]);
    await eventually(async () => expect(await timers.due(2, 10)).toEqual([anew]));
    expect(await neighbour.timers.due(2, 10)).toEqual([]);
    expect(await timers.deleteIfSame(anew)).toBe(true);
    expect(await timers.of(a)).toEqual([]);
  });

  test('a check that was put again is neither verified nor deleted by whoever read the old one', async () => {
    const round = { store: 's', everySeconds: 60 };
    const [old, anew] = ['1', '2'].map((stamp) => ({
      ...round,
      topic: 'source/k',
      variant: '',
      ref: { key: 'k' },
      checker: a,
      stamp,
      stampedAt: 1,
    }));
    await host.checks.put([old, anew]);
    expect([await host.checks.update(old), await host.checks.deleteIfSame(old)]).toEqual([
      false,
      false,
    ]);
    expect(await host.checks.update({ ...anew, verified: 'v' })).toBe(true);
    expect((await host.checks.page(round, {})).items).toEqual([{ ...anew, verified: 'v' }]);
  });

  test.each(['state', 'derived'])(
    '%s keeps records apart by cluster, type and owner',
    async (store) => {
      const counts = host[store].collection(Count, 'counts', 'one');
      await counts.put('x', { n: 1 });
      await counts.put('y', { n: 2 });
      await counts.delete('y');
      expect([await counts.get('x'), await counts.all()]).toEqual([
        { n: 1 },
        new Map([['x', { n: 1 }]]),
      ]);
      const others = [
        neighbour[store].collection(Count, 'counts', 'one'),
        host[store].collection(Count, 'sums', 'one'),
        host[store].collection(Count, 'counts', 'two'),
      ];
      for (const other of others) expect(await other.get('x')).toBeUndefined();
    },
  );

  test('of many updates of durable state at once, none is lost', async () => {
    const counts = host.state.collection(Count, 'counts');
    await counts.put('x', { n: 10 });
    const add = (name) => counts.update(name, ({ n } = { n: 0 }) => ({ n: n + 1 }));
    await Promise.all(['x', 'x', 'x', 'y', 'y', 'y'].map(add));
    expect([await counts.get('x'), await counts.get('y')]).toEqual([{ n: 13 }, { n: 3 }]);
  });
}
