// The watcher drops the events that nobody needs, and an audit finds those that were missed.
import { publishesAnnotation } from '../../../src/shared/messages/interest.ts';
import { home } from '../app.ts';
import { placeOf } from '../models/object-store.ts';
import type { Cases, Stage } from './stage.ts';

const eventsOf = ({ messages }: Stage, kind: string): number =>
  messages.filter((each) => each.type === 'changed' && each.object.kind === kind).length;

async function synced(stage: Stage, ...names: string[]): Promise<void> {
  stage.rotate();
  stage.input();
  await stage.pass(1);
  stage.fan();
  for (const name of names) stage.secret(name);
  await stage.expectConvergedIn(5);
}

export const eventCases: Cases = {
  async 'an object that nobody reads costs no message'(stage) {
    await synced(stage);
    const sent = await stage.growthOf(
      () => eventsOf(stage, 'ConfigMap'),
      async () => {
        for (let count = 0; count < 20; count++) stage.input(`other-${count}`);
        await stage.pass(100);
      },
    );
    stage.expect(sent === 0, `no message, and not ${sent}`);
    stage.input();
    await stage.expectConvergedIn(1);
  },

  async "a key's own write costs no message, and an edit in the same second is undone"(stage) {
    await synced(stage, 's1');
    stage.rotate();
    await stage.expectConvergedIn(0.3);
    stage.expect(eventsOf(stage, 'Secret') === 0, 'no message for the Secret');
    stage.act({ do: 'edit', kind: 'Secret', name: 's1' });
    await stage.expectConvergedIn(1);
  },

  async "a new object's target is not read, unless somebody else has made it"(stage) {
    await synced(stage);
    const reads: string[] = [];
    const { apiServer } = stage.world;
    const handle = apiServer.handle.bind(apiServer);
    apiServer.handle = (request) => {
      if (request.method === 'GET' && request.path.includes('/secrets/')) reads.push(request.path);
      return handle(request);
    };
    stage.secret('s1');
    await stage.expectConvergedIn(1);
    stage.expect(reads.length === 0, `no read of a Secret, and not ${reads.join()}`);
    const foreign = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: home, name: 's2' } };
    const before = stage.world.objects.apply(foreign, 'user');
    stage.secret('s2');
    await stage.pass(0.5);
    const status = stage.world.objects.get({ ...placeOf(before), kind: 'ExternalSecret' })?.status;
    stage.expect(JSON.stringify(status).includes('Conflict'), 'a conflict at once');
    stage.expect(stage.world.objects.get(placeOf(before)) === before, 'no change to it');
  },

  async 'a new object that the cache has from before an edit follows the edit'(stage) {
    await synced(stage);
    const deliver = await stage.behindBacklog(() => stage.secret('s1'));
    const deliverEdit = stage.behindBacklog(() => stage.secret('s1', { target: 's1-b' }));
    deliver();
    (await deliverEdit)();
    await stage.expectConvergedIn(1);
  },

  async 'a change between a first read and the word of it is not lost'(stage) {
    stage.input();
    await stage.pass(100);
    stage.race('read', 'answer', () => stage.input());
    stage.fan();
    await stage.expectConvergedIn(10);
  },

  async 'what was read is published anew once the Lease has been lost'(stage) {
    await synced(stage);
    await stage.pass(40);
    stage.system.cause('the Lease is deleted', 0);
    await stage.pass(150);
    stage.input();
    await stage.expectConvergedIn(1);
  },

  async 'functions that publish nothing get every event'(stage) {
    const { leases } = stage.world.apiServer;
    const metadata = { annotations: { [publishesAnnotation]: null } };
    for (const live of leases.all()) leases.patch(placeOf(live), { metadata }, 'earlier release');
    stage.input('other');
    await stage.pass(1);
    stage.expect(eventsOf(stage, 'ConfigMap') === 1, 'a message');
  },

  async 'an audit wakes the keys that missed a change, and no others'(stage) {
    await synced(stage, 's1', 's2', 's3');
    stage.system.restartWatcher(2);
    stage.act({ do: 'edit', kind: 'Secret', name: 's1' });
    stage.secret('s3', { target: 's3-b' });
    stage.input();
    const woken = await stage.growthOf(
      () => stage.reconcilesOf('s2') + stage.reconcilesOf('aws'),
      () => stage.expectConvergedIn(60),
    );
    stage.expect(woken === 0, `no needless reconcile, and not ${woken}`);
  },

  async 'an audit has the versions of the sources checked'(stage) {
    await synced(stage, 's1');
    stage.begin('change events are lost', 10);
    stage.rotate();
    stage.system.restartWatcher(0);
    await stage.expectConvergedIn(10);
  },

  async 'an audit forgets an object that went unseen, and its checks end'(stage) {
    await synced(stage, 's1');
    stage.system.restartWatcher(2);
    stage.act({ do: 'delete', kind: 'ExternalSecret', name: 's1' });
    await stage.pass(20);
    const calls = await stage.growthOf(
      () => stage.world.calls.backend,
      () => stage.pass(600),
    );
    stage.expect(calls === 0, `no call to the backend, and not ${calls}`);
  },

  async 'a second audit finds what a reconcile was doing during the first'(stage) {
    await synced(stage, 's1');
    await stage.pass(45);
    stage.alsoReads = 'other';
    stage.race('write', 'request', () => {
      stage.system.restartWatcher(0.5);
      stage.input('other');
      stage.begin('backend fails', 4);
    });
    stage.rotate();
    const count = await stage.growthOf(
      () => stage.reconcilesOf('s1'),
      () => stage.pass(40),
    );
    stage.expect(count === 2, `a reconcile for each change, and not ${count}`);
  },

  async 'a resync restores a dependency that the index has lost'(stage) {
    await synced(stage);
    const { ledger } = stage.world;
    const { rows } = await ledger.query('edges#cluster#object/ConfigMap/home/i1');
    stage.expect(rows.length === 1, 'one dependency');
    await ledger.write([], rows);
    stage.system.resync();
    await stage.pass(10);
    stage.input();
    await stage.expectConvergedIn(1);
  },

  async 'an audit has the rows of a key written again before they expire'(stage) {
    await synced(stage);
    const { ledger } = stage.world;
    const { rows } = await ledger.query('states#cluster#fan#Fan.example.com');
    const aged = (text: unknown): string => String(text).replace(/"storedAt":\d+/, '"storedAt":0');
    await ledger.write(rows.map((row) => ({ ...row, state: aged(row.state) })));
    stage.system.restartWatcher(0);
    const woken = await stage.growthOf(
      () => stage.reconcilesOf('f'),
      () => stage.pass(60),
    );
    stage.expect(woken === 1, `one reconcile, and not ${woken}`);
  },
};
