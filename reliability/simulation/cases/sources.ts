// Reconciles share their readings and skip superseded wake-ups, and a fault stays with whoever has it.
import { isDeepStrictEqual } from 'node:util';
import { fifoEnvelope } from '../../../src/shared/messages/cluster-message.ts';
import { ReconcileKey } from '../../../src/shared/runtime/dependencies/records.ts';
import { discrepancies } from '../checks/expectations.ts';
import { dataOf } from '../checks/observations.ts';
import { placeOf } from '../models/object-store.ts';
import { announce } from '../user.ts';
import type { Cases, Stage } from './stage.ts';

const names = ['s1', 's2', 's3', 's4', 's5', 's6'];

const callsDuring = (stage: Stage, work: () => Promise<void>): Promise<number> =>
  stage.growthOf(() => stage.world.calls.backend, work);

async function synced(stage: Stage, readers: string[]): Promise<void> {
  stage.rotate();
  await stage.pass(1);
  for (const name of readers) stage.secret(name);
  await stage.expectConvergedIn(5);
}

/** Leaves a reading in the process that was made after `s2` was. Returns what delivers the event of `s2`. */
async function withReadingForS2(stage: Stage): Promise<() => void> {
  stage.rotate();
  await stage.pass(50);
  const deliver = await stage.behindBacklog(() => stage.secret('s2'));
  stage.secret('s1');
  await stage.pass(1);
  stage.act({ do: 'delete', kind: 'ExternalSecret', name: 's1' });
  await stage.pass(1);
  return deliver;
}

function copyToOtherNamespace({ world: { objects } }: Stage): void {
  for (const { apiVersion, kind, metadata, spec } of objects.all()) {
    const copy = { apiVersion, kind, metadata: { name: metadata.name, namespace: 'other' }, spec };
    if (kind.startsWith('External')) objects.apply(copy, 'user');
  }
}

function announceAsBackup({ world }: Stage): void {
  announce(world, [{ location: 'k1', version: world.secrets.read('k1')?.version, isBackup: true }]);
}

export const sourceCases: Cases = {
  async 'a new object takes a reading that is newer than itself'(stage) {
    const deliver = await withReadingForS2(stage);
    deliver();
    const calls = await callsDuring(stage, () => stage.expectConvergedIn(1));
    stage.expect(calls === 0, `no read, and not ${calls}`);
  },

  async 'a rotation after that reading, which found no reader, is not lost'(stage) {
    const deliver = await withReadingForS2(stage);
    stage.rotate();
    await stage.pass(1);
    deliver();
    await stage.expectConvergedIn(2);
  },

  async 'an object that was edited after that reading makes its own'(stage) {
    const deliver = await withReadingForS2(stage);
    stage.begin('change events are lost', 5);
    stage.rotate();
    const deliverEdit = await stage.behindBacklog(() => stage.secret('s2', { target: 's2-b' }));
    deliver();
    await stage.pass(1);
    deliverEdit();
    await stage.expectConvergedIn(1);
  },

  async 'a change that is undone during its reconcile is followed'(stage) {
    stage.secret('s1');
    await stage.expectConvergedIn(5);
    stage.race('write', 'request', () => stage.act({ do: 'delete key', key: 'k1' }));
    stage.rotate();
    await stage.expectConvergedIn(10);
  },

  async 'ten rotations in a row cost a reader eleven reconciles at most'(stage) {
    await synced(stage, ['s1']);
    await stage.pass(45);
    const rotate = async (): Promise<void> => {
      for (let count = 0; count < 10; count++) await stage.pass(0.2).then(() => stage.rotate());
      await stage.expectConvergedIn(60);
    };
    const count = await stage.growthOf(() => stage.reconcilesOf('s1'), rotate);
    stage.expect(count <= 11, `eleven, and not ${count}`);
  },

  async 'a reading just after the event does not supersede the second announcement'(stage) {
    await synced(stage, ['s1']);
    await stage.pass(45);
    stage.begin('backend serves old values', 30);
    stage.rotate();
    await stage.pass(5);
    stage.secret('s1', { deletionPolicy: 'Delete' });
    await stage.expectConvergedIn(45);
  },

  async "the backup of an event that has come wakes one page of its source's readers"(stage) {
    await synced(stage, names);
    await stage.pass(50);
    stage.begin('backend serves old values', 10);
    const wakes = await stage.growthOf(
      () => stage.messages.filter((each) => each.type === 'wake' && each.edge).length,
      () => {
        stage.rotate();
        announceAsBackup(stage);
        return stage.pass(10);
      },
    );
    stage.expect(wakes === names.length + 2, `eight wake-ups, and not ${wakes}`);
    await stage.expectConvergedIn(45);
  },

  async 'the backup of an event that was lost wakes them all'(stage) {
    await synced(stage, names);
    await stage.pass(50);
    stage.begin('change events are lost', 1);
    stage.rotate();
    announceAsBackup(stage);
    await stage.expectConvergedIn(5);
  },

  async 'a key that is read through two backends is checked once'(stage) {
    await synced(stage, ['s1']);
    const { objects } = stage.world;
    copyToOtherNamespace(stage);
    await stage.pass(120);
    const calls = await callsDuring(stage, () => stage.pass(5 * 120));
    stage.expect(objects.all('Secret').length === 2 && calls === 5, `five calls, and not ${calls}`);
  },

  async 'a check goes on for the others once the reader that it names is gone'(stage) {
    await synced(stage, ['s1']);
    const { objects } = stage.world;
    copyToOtherNamespace(stage);
    await stage.pass(120);
    // Its events are lost, as when a namespace is no longer served.
    const unseen = await stage.behindBacklog(() => {
      for (const kind of ['ExternalSecret', 'ExternalBackend']) {
        const [first] = objects.all(kind);
        if (first) objects.delete(placeOf(first), 'user');
      }
    });
    stage.begin('change events are lost', 1);
    const before = objects.all('Secret').map(dataOf);
    stage.rotate();
    await stage.pass(130);
    stage.expect(!isDeepStrictEqual(objects.all('Secret').map(dataOf), before), 'the new value');
    unseen();
  },

  async 'a round that does not see its first check yet goes on'(stage) {
    const { ledger, queues, time, chance } = stage.world;
    stage.rotate();
    await stage.pass(50);
    stage.secret('s1');
    await stage.expectConvergedIn(0.6);
    const timer = (await ledger.due('cluster', Infinity, 10)).find(({ round }) => round);
    const wake = { v: 1, type: 'wake', ...ReconcileKey.parse(timer?.reader) } as const;
    queues.cluster.send(fifoEnvelope({ ...wake, at: time.now() }, chance));
    await stage.pass(2);
    stage.begin('change events are lost', 1);
    stage.rotate();
    await stage.expectConvergedIn(200);
  },

  async 'a backend that hangs is probed, and called again once it answers'(stage) {
    await synced(stage, names);
    stage.begin('the backend hangs', 40);
    stage.rotate();
    await stage.pass(10);
    stage.fan();
    stage.input();
    const calls = await callsDuring(stage, () => stage.pass(30));
    const slow = stage.world.trace?.filter((line) => /"ms":([3-9]\d{3}|\d{5})/.test(line)) ?? [];
    stage.expect(calls > 0 && slow.length <= 2 * names.length, `few waits, and not ${slow.length}`);
    await stage.expectConvergedIn(70);
  },

  async 'a controller that never ends takes no other object to the dead letters'(stage) {
    stage.rotate();
    stage.endless = 'f';
    const deliver = await stage.behindBacklog(() => {
      stage.fan();
      stage.secret('s1');
    });
    const { cluster: queue } = stage.world.queues;
    const { onWork } = queue;
    queue.onWork = () => undefined;
    deliver();
    await stage.pass(1);
    (queue.onWork = onWork)();
    await stage.pass(140);
    const faults = discrepancies(stage.world, ({ kind }) => kind === 'Fan');
    stage.expect(faults.length === 0, `the other to be synced, but ${faults.join()}`);
    await stage.pass(900);
    const dead = queue.deadLetters.map((body) => /"kind":"(\w+)"/.exec(body)?.[1]);
    stage.expect(dead.join() === 'Fan', `one dead letter, and not ${dead.join()}`);
  },
};
