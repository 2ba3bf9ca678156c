import { beforeAll, expect, test } from '@jest/globals';
import { eventBridge } from '../../../src/local/aws/event-bridge.ts';
import { microTime } from '../../../src/shared/messages/lease.ts';
import { Namespace } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { commandsOf, configure, mark } from '../operate/commands.ts';

const names = ['held', 'delayed', 'generated'];
const containers = [
  { name: 'c', image: 'i', envFrom: names.map((name) => ({ secretRef: { name } })) },
];
const workload = {
  metadata: { labels: { 'outrigger.dev/rollout': 'true' } },
  spec: {
    selector: { matchLabels: { app: 'w' } },
    template: { metadata: { labels: { app: 'w' } }, spec: { containers } },
  },
};

/** Its Secrets as they are, and all of its workload that would roll it. */
async function snapshotOf(ns) {
  return eventually(async () => {
    const { metadata, spec } = await ns.get('Deployment', 'w');
    const baseline = metadata.annotations['outrigger.dev/rollout-baseline'];
    expect(baseline).not.toContain('pending');
    return { secrets: (await ns.get('Secret')).items, baseline, spec };
  });
}

const untilOf = async (ns) =>
  (await ns.get('ExternalSecret', 'delayed')).status.sources[0].withheld?.until;

export function toStandalone(fleet, carried) {
  const { operate } = commandsOf(fleet);

  beforeAll(async () => {
    await configure(fleet, 'west', { propagationDelay: 3600 });
    const ns = (carried.ns = await fleet.tenant());
    for (const name of ['held', 'delayed']) {
      await fleet.put(`west/${name}`, `${mark}-1`);
      await ns.externalSecret(name, `west/${name}`);
    }
    await ns.apply('Password', 'g');
    const dataFrom = [{ sourceRef: { generatorRef: { kind: 'Password', name: 'g' } } }];
    await ns.apply('ExternalSecret', 'generated', { spec: { dataFrom } });
    for (const name of names) await ns.expectReady('ExternalSecret', name);
    await ns.apply('Deployment', 'w', workload);
    await operate('hold west/held --cluster west');
    for (const name of ['held', 'delayed']) await fleet.put(`west/${name}`, `${mark}-2`);
    await eventually(async () => expect((carried.until = await untilOf(ns))).toBeDefined());
    await fleet.stack.idle();
    carried.snapshot = await snapshotOf(ns);

    // From here on, the cluster is served as if there were no cell.
    fleet.recorder.isPaused = true;
    const { QueueUrl } = await fleet.sqs.createQueue({ QueueName: 'west-events' });
    await eventBridge(fleet.stack, fleet.stack.front, QueueUrl).start();
    carried.values = { eventQueueUrl: QueueUrl };
    await fleet.stack.move(fleet.cluster('west'), 'standalone', carried.values);
    await fleet.stack.idle();
  });

  test('no target is rewritten and no Pod rolled, a hold holds, and a delay runs on', async () => {
    const { ns, snapshot, until } = carried;
    expect(await snapshotOf(ns)).toEqual(snapshot);
    expect(await untilOf(ns)).toBe(until);
    expect((await ns.get('ExternalSecret', 'held')).status.sources[0].withheld.reason).toBe('Held');
  });

  test("a delay that is given takes the place of the cell's", async () => {
    const { ns } = carried;
    await fleet.stack.move(fleet.cluster('west'), 'standalone', {
      ...carried.values,
      propagationDelay: '0s',
    });
    await ns.expectData('Secret', 'delayed', { value: `${mark}-2` });
    expect(await ns.data('Secret', 'held')).toEqual({ value: `${mark}-1` });
  });
}

const homeOf = (fleet) => new Namespace(fleet.cluster('west'), 'outrigger-system');

async function takenBack(fleet, ns) {
  const holder = async () => (await homeOf(fleet).get('Lease', 'outrigger')).spec.holderIdentity;
  await eventually(async () => expect(await holder()).toBe('outrigger'), 60_000);
  await fleet.resync(ns, 'ExternalSecret', 'delayed');
  await fleet.stack.idle();
}

export function backToLambda(fleet, carried) {
  const { view, operate } = commandsOf(fleet);

  test('the cell takes on a running delay, and the holds that were placed and lifted without it', async () => {
    const { ns, values } = carried;
    const west = fleet.cluster('west');
    await operate('unhold west/held --standalone');
    await ns.expectData('Secret', 'held', { value: `${mark}-2` });
    await fleet.stack.move(west, 'standalone', { ...values, propagationDelay: '1h' });
    await operate('hold west/held --cluster west --standalone');
    for (const name of ['held', 'delayed']) await fleet.put(`west/${name}`, `${mark}-3`);
    await eventually(async () => expect(await untilOf(ns)).toBeDefined());
    await fleet.stack.idle();
    const before = [await snapshotOf(ns), await untilOf(ns)];

    // The record of calls is held against a cell in which west has a worker. It has the right that this takes.
    fleet.stack.front.on(
      'call',
      (call) => call.action === 'UpdateItem' && fleet.recorder.note(call),
    );
    await fleet.stack.move(west, 'lambda');
    const undo = await configure(fleet, 'west', { propagationDelay: 3600 });
    const renewIn = (ms) =>
      homeOf(fleet).edit('Lease', 'outrigger', { spec: { renewTime: microTime(Date.now() + ms) } });
    await renewIn(600_000);
    const [{ links }] = (await operate('doctor --cluster west -n default --json')).clusters;
    expect(links.find(({ link }) => link === 'reach').mend).toContain('a standalone process');
    // This spares most of the wait for the Lease to lapse.
    await renewIn(-23_000);
    await takenBack(fleet, ns);
    expect([await snapshotOf(ns), await untilOf(ns)]).toEqual(before);
    expect((await view('status --cluster west --json')).clusters).toMatchObject([
      { host: 'lambda', holds: [{ source: 'west/held', by: 'admin', keptForNewClusters: null }] },
    ]);

    await undo();
    await ns.expectData('Secret', 'delayed', { value: `${mark}-3` });
  }, 240_000);
}

export function toWorkerAndBack(fleet, carried) {
  const { view, operate } = commandsOf(fleet);

  test('no target is rewritten, a hold holds, and one that was placed standalone meanwhile reaches the cell', async () => {
    const { ns } = carried;
    const west = fleet.cluster('west');
    await fleet.stack.idle();
    const before = await snapshotOf(ns);
    await fleet.stack.move(west, 'worker');
    await fleet.stack.idle();
    expect(await snapshotOf(ns)).toEqual(before);

    await fleet.stack.move(west, 'standalone', carried.values);
    await fleet.stack.idle();
    await operate('hold west/delayed --cluster west --standalone');
    await fleet.stack.move(west, 'worker');
    await fleet.stack.idle();
    expect((await view('status --cluster west --json')).clusters).toMatchObject([
      { host: 'worker', holds: [{ source: 'west/held' }, { source: 'west/delayed' }] },
    ]);
    await operate('unhold west/delayed');

    await fleet.stack.move(west, 'lambda');
    // This spares the wait for it to lapse.
    await homeOf(fleet).delete('Lease', 'outrigger');
    await takenBack(fleet, ns);
    expect(await snapshotOf(ns)).toEqual(before);
    await operate('unhold west/held');
    await ns.expectData('Secret', 'held', { value: `${mark}-3` });
  }, 240_000);

  test('the cluster has its copy of a hold once the command ends, with no heartbeat', async () => {
    const copy = async () =>
      (await homeOf(fleet).data('ConfigMap', 'outrigger-settings')).overrides;
    await fleet.stopWatcher('west');
    await operate('hold west/delayed --cluster west');
    expect(await copy()).toContain('west/delayed');
    await operate('unhold west/delayed --cluster west');
    await eventually(async () => expect(await copy()).not.toContain('west/delayed'));
  });
}
