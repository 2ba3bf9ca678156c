import { expect, test } from '@jest/globals';
import { Parcel } from '../../fixtures/kit-app.ts';
import { eventually } from '../../support/eventually.ts';

const inventory = 'inventory.outrigger.dev/account';

export default function otherKinds(fleet) {
  const annotate = (ns, annotations) =>
    ns.edit('ServiceAccount', 'a', { metadata: { annotations } });

  async function account(children) {
    const [ns] = await fleet.namespaces();
    await ns.apply('ServiceAccount', 'a', { metadata: { annotations: { children } } });
    await ns.expectData('ConfigMap', children.at(-1), { name: children.at(-1) });
    await fleet.digested(await ns.get('ConfigMap', children.at(-1)));
    return ns;
  }

  const warnings = async (ns) => (await ns.events('a')).filter(({ type }) => type === 'Warning');

  test('keeps its inventory in an annotation, and leaves alone an object that has no children', async () => {
    const ns = await account('x,y');
    const listed = JSON.parse(
      (await ns.get('ServiceAccount', 'a')).metadata.annotations[inventory],
    );
    expect(listed.map(({ name }) => name)).toEqual(['x', 'y']);
    expect(fleet.reconciles(ns, 'ServiceAccount', 'a')).toHaveLength(1);

    await ns.edit('ConfigMap', 'y', { metadata: { ownerReferences: null } });
    await eventually(async () =>
      expect((await ns.get('ConfigMap', 'y')).metadata.ownerReferences).toHaveLength(1),
    );
    await annotate(ns, { children: 'y' });
    await ns.expectGone('ConfigMap', 'x');
    await ns.delete('ServiceAccount', 'a');
    await ns.expectGone('ConfigMap', 'y');

    expect(fleet.reconciles(ns, 'ServiceAccount', 'default')).not.toEqual([]);
    expect(fleet.writes(ns.cluster).filter(({ name }) => name === 'default')).toEqual([]);
  });

  test('neither takes nor prunes an object that an edited inventory lists', async () => {
    const ns = await account('x');
    const theirs = await ns.apply('ConfigMap', 'theirs');
    const entry = {
      cluster: 'east',
      apiVersion: 'v1',
      kind: 'ConfigMap',
      namespace: ns.name,
      name: 'theirs',
      uid: theirs.metadata.uid,
    };
    await fleet.digested(
      await annotate(ns, { children: 'theirs', [inventory]: JSON.stringify([entry]) }),
    );
    await fleet.digested(await annotate(ns, { children: 'x' }));
    await fleet.digested(await annotate(ns, { [inventory]: 'nonsense' }));
    expect((await warnings(ns)).map(({ reason }) => reason).sort()).toEqual([
      'Conflict',
      'InvalidInventory',
    ]);
    expect(await ns.get('ConfigMap', 'theirs')).toEqual(theirs);
  });

  test('with no condition tells of a failure in one Event, however often it is retried', async () => {
    const ns = await account('x');
    await annotate(ns, { mood: 'bad' });
    const failures = () =>
      fleet.reconciles(ns, 'ServiceAccount', 'a').filter(({ result }) => result === 'error');
    await eventually(() => expect(failures().length).toBeGreaterThan(1));
    expect(await warnings(ns)).toMatchObject([
      { message: 'The controller threw Error: Not today' },
    ]);
    await ns.delete('ServiceAccount', 'a');
  });

  test("adds its condition beside the kind's own, and is woken by a change of status", async () => {
    const [ns] = await fleet.namespaces();
    const labels = { app: 'd' };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'c', image: 'none' }] } };
    const expectSeen = (generation) =>
      eventually(async () => {
        const live = await ns.get('Deployment', 'd');
        const conditions = Object.fromEntries(
          live.status.conditions.map((each) => [each.type, each]),
        );
        expect(conditions).toMatchObject({
          Available: { reason: 'MinimumReplicasUnavailable' },
          'example.com/Seen': { status: 'True', message: `Generation ${generation} was observed.` },
        });
        return live;
      });
    await ns.apply('Deployment', 'd', { spec: { selector: { matchLabels: labels }, template } });
    await expectSeen(1);
    await ns.edit('Deployment', 'd', { spec: { replicas: 2 } });
    await fleet.digested(await expectSeen(2));

    const writes = () => fleet.writes(ns.cluster).filter(({ namespace }) => namespace === ns.name);
    const before = writes();
    await fleet.digested(await ns.edit('Deployment', 'd', { metadata: { labels: { poke: '1' } } }));
    expect(writes()).toEqual(before);
  });

  test("spares the operator's status, though its conditions are an atomic list", async () => {
    const [ns] = await fleet.namespaces();
    const expectStatus = (status) =>
      eventually(async () => {
        const live = await ns.get(Parcel, 'p');
        expect(live.status).toEqual(status);
        return live;
      });
    const theirs = { type: 'Ready', status: 'False' };
    const ours = { type: 'Tracked', status: 'True', reason: 'Succeeded', message: 'Up to date.' };
    await ns.apply(Parcel, 'p', { spec: {} });
    await expectStatus({ conditions: [ours] });

    // The operator replaces the whole list, so ours has to come back.
    await ns.edit(Parcel, 'p/status', { status: { place: 'depot', conditions: [theirs] } });
    const tracked = { place: 'depot', seenAt: 'depot', conditions: [theirs, ours] };
    await fleet.digested(await expectStatus(tracked));
    const writes = fleet.writes(ns.cluster).length;
    await fleet.digested(await ns.edit(Parcel, 'p', { metadata: { labels: { poke: '1' } } }));
    expect(
      fleet
        .writes(ns.cluster)
        .slice(writes)
        .filter(({ resource }) => resource === 'parcels'),
    ).toEqual([]);

    await ns.edit(Parcel, 'p', { spec: { broken: true } });
    const failed = { ...ours, status: 'False', reason: 'Unfit', message: 'This will never do.' };
    await expectStatus({ ...tracked, conditions: [theirs, failed] });
  });
}
