import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Greeting } from '../../../examples/minimal.ts';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const rbac = 'rbac.authorization.k8s.io';
const kept = { annotations: { 'outrigger.dev/prune': 'false' } };

const configMap = (name, metadata) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
});
const secret = (content) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 's' },
  ...content,
});
const job = (container, metadata) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'j', ...metadata },
  spec: {
    template: { spec: { restartPolicy: 'Never', containers: [{ name: 'c', ...container }] } },
  },
});
const binding = (role) => ({
  apiVersion: `${rbac}/v1`,
  kind: 'RoleBinding',
  metadata: { name: 'b' },
  roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: role },
});

export default function children(fleet) {
  const pack = (ns, children, mood) =>
    ns.apply('Crate', 'c', { spec: { outcome: { children }, mood } });

  async function crate(children, mood) {
    const [ns] = await fleet.namespaces();
    await pack(ns, children, mood);
    await ns.expectReady('Crate', 'c');
    return ns;
  }

  test('as in the minimal example makes, changes, repairs and prunes its child, which goes with its owner', async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply(Greeting, 'g', { spec: {} });
    const { status, metadata } = await ns.expectReady(Greeting, 'g');
    expect([status.length, metadata.finalizers]).toEqual([13, undefined]);
    expect(await ns.data('ConfigMap', 'g')).toEqual({ text: 'Hello, world!' });

    await ns.edit(Greeting, 'g', { spec: { name: 'fleet' } });
    await ns.expectData('ConfigMap', 'g', { text: 'Hello, fleet!' });
    await ns.edit('ConfigMap', 'g', { data: { text: 'drift' } });
    await ns.expectData('ConfigMap', 'g', { text: 'Hello, fleet!' });

    // It always returns the same child, so this stands for one that an earlier release made.
    await ns.apply('ConfigMap', 'old', {
      metadata: { ownerReferences: (await ns.get('ConfigMap', 'g')).metadata.ownerReferences },
    });
    await fleet.stack.idle();
    const [entry] = status.inventory.greeting;
    await ns.edit(Greeting, 'g/status', {
      status: { inventory: { greeting: [entry, { ...entry, name: 'old', uid: undefined }] } },
    });
    await ns.edit(Greeting, 'g', { spec: { name: 'again' } });
    await ns.expectGone('ConfigMap', 'old');

    await ns.delete(Greeting, 'g');
    await ns.expectGone('ConfigMap', 'g');
  });

  test('prunes a child whose kind it no longer owns, or says that it has not the right', async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply(Greeting, 'g', { spec: {} });
    const { status } = await ns.expectReady(Greeting, 'g');
    const { ownerReferences } = (await ns.get('ConfigMap', 'g')).metadata;
    const [entry] = status.inventory.greeting;
    const listToo = async (apiVersion, kind) => {
      await fleet.stack.idle();
      const greeting = [entry, { ...entry, apiVersion, kind, uid: undefined }];
      await ns.edit(Greeting, 'g/status', { status: { inventory: { greeting } } });
      await ns.edit(Greeting, 'g', { spec: { name: kind } });
    };

    // Another controller of the app owns Secrets.
    await ns.apply('Secret', 'g', { metadata: { ownerReferences } });
    await listToo('v1', 'Secret');
    await ns.expectGone('Secret', 'g');
    await listToo('example.com/v1', 'Uninstalled');
    expect((await ns.expectReady(Greeting, 'g')).status.inventory.greeting).toEqual([entry]);

    await listToo('v1', 'LimitRange');
    const stalled = await ns.expectFailure(Greeting, 'g', 'KindUndeclared');
    expect(readyOf(stalled).message).toContain('List LimitRange under `owns` again');
    expect(await ns.data('ConfigMap', 'g')).toEqual({ text: 'Hello, LimitRange!' });
  });

  test('prunes a whole kind that leaves its output', async () => {
    const ns = await crate([configMap('a'), secret()]);
    await pack(ns, [configMap('a')]);
    await ns.expectReady('Crate', 'c');
    expect(await ns.get('Secret', 's')).toBeUndefined();
    expect(await ns.get('ConfigMap', 'a')).toBeDefined();
  });

  test('has a finalizer only while it has children abroad, and repairs and prunes those', async () => {
    const [abroad] = await fleet.namespaces();
    const ns = await crate([configMap('a', { namespace: abroad.name })]);
    const owner = await ns.get('Crate', 'c');
    expect(owner.metadata.finalizers).toEqual(['outrigger.dev/crate']);
    const { metadata } = await abroad.get('ConfigMap', 'a');
    expect([metadata.ownerReferences, metadata.annotations]).toEqual([
      undefined,
      {
        'outrigger.dev/owner': `Crate ${ns.name}/c`,
        'outrigger.dev/owner-uid': owner.metadata.uid,
      },
    ]);

    await abroad.delete('ConfigMap', 'a');
    await abroad.expectData('ConfigMap', 'a', {});
    await pack(ns, [configMap('a')]);
    await abroad.expectGone('ConfigMap', 'a');
    await eventually(async () =>
      expect((await ns.get('Crate', 'c')).metadata.finalizers).toBeUndefined(),
    );
  });

  test('does not take a child abroad from another owner', async () => {
    const [abroad] = await fleet.namespaces();
    const child = configMap('a', { namespace: abroad.name });
    const first = await crate([child]);
    const [second] = await fleet.namespaces();
    await pack(second, [child]);
    const refused = await second.expectFailure('Crate', 'c', 'Conflict');
    expect(readyOf(refused).message).toContain(`belongs to Crate ${first.name}/c`);
    await second.delete('Crate', 'c');
    await fleet.stack.idle();
    expect(await abroad.get('ConfigMap', 'a')).toBeDefined();
  });

  test('leaves no child anywhere when its object is deleted while the watcher is down', async () => {
    const [abroad] = await fleet.namespaces();
    const role = { apiVersion: `${rbac}/v1`, kind: 'ClusterRole', metadata: { name: abroad.name } };
    const ns = await crate([configMap('near'), configMap('far', { namespace: abroad.name }), role]);
    await fleet.stack.idle();
    await fleet.stopWatcher('east');
    await ns.delete('Crate', 'c');
    expect(await ns.get('ClusterRole', abroad.name)).toBeDefined();

    await fleet.start('watcher-east');
    await ns.expectGone('Crate', 'c');
    expect([
      await abroad.get('ConfigMap', 'far'),
      await ns.get('ClusterRole', abroad.name),
    ]).toEqual([undefined, undefined]);
    await ns.expectGone('ConfigMap', 'near');
  });

  test('spares a child that it or a person has opted out, on pruning and on deletion', async () => {
    const [abroad] = await fleet.namespaces();
    const staying = [
      configMap('stays', kept),
      configMap('far', { ...kept, namespace: abroad.name }),
      configMap('edited'),
      configMap('plain'),
    ];
    const ns = await crate([...staying, configMap('dropped', kept), configMap('late')]);
    await fleet.digested(await ns.edit('ConfigMap', 'edited', { metadata: kept }));
    await fleet.stop('reconcile');
    await ns.edit('ConfigMap', 'late', { metadata: kept });
    await pack(ns, staying);
    await fleet.start('reconcile');
    expect((await ns.expectReady('Crate', 'c')).status.inventory.crate).toHaveLength(4);

    await ns.delete('Crate', 'c');
    await ns.expectGone('ConfigMap', 'plain');
    const { items } = await ns.get('ConfigMap');
    expect(items.map(({ metadata }) => [metadata.name, metadata.ownerReferences])).toEqual(
      ['dropped', 'edited', 'late', 'stays'].map((name) => [name, undefined]),
    );
    expect(await abroad.get('ConfigMap', 'far')).toBeDefined();
  });

  test('takes a child back under pruning once it stops opting out', async () => {
    const ns = await crate([configMap('a', kept)]);
    await pack(ns, [configMap('a')]);
    await ns.expectReady('Crate', 'c');
    const { metadata } = await ns.get('ConfigMap', 'a');
    expect([metadata.annotations, metadata.ownerReferences.length]).toEqual([
      { 'outrigger.dev/owner': 'Crate c' },
      1,
    ]);
  });

  test('recreates a child to change an immutable field, if it allows that for the kind', async () => {
    const ns = await crate([job({ image: 'one' }), binding('view')]);
    await pack(ns, [job({ image: 'two' }), binding('edit')]);
    await ns.expectReady('Crate', 'c');
    expect((await ns.get('Job', 'j')).spec.template.spec.containers[0].image).toBe('two');
    expect((await ns.get('RoleBinding', 'b')).roleRef.name).toBe('edit');
  });

  test('waits for a child that is slow to go before it recreates it', async () => {
    const ns = await crate([job({ image: 'one' })]);
    await ns.edit('Job', 'j', { metadata: { finalizers: ['example.com/slow'] } });
    await pack(ns, [job({ image: 'two' })]);
    await ns.expectReady('Crate', 'c', { status: 'Unknown', reason: 'ChildTerminating' });
    await ns.edit('Job', 'j', { metadata: { finalizers: null } });
    await ns.expectReady('Crate', 'c');
    expect((await ns.get('Job', 'j')).spec.template.spec.containers[0].image).toBe('two');
  });

  test('recreates a slow child whose going no event told of', async () => {
    const ns = await crate([job({ image: 'one' })]);
    await fleet.digested(
      await ns.edit('Job', 'j', { metadata: { finalizers: ['example.com/slow'] } }),
    );
    await fleet.stopWatcher('east');
    await pack(ns, [job({ image: 'two' })]);
    await fleet.resync(ns, 'Crate', 'c');
    await ns.expectReady('Crate', 'c', { status: 'Unknown', reason: 'ChildTerminating' });
    await ns.edit('Job', 'j', { metadata: { finalizers: null } });
    await fleet.start('watcher-east');
    await ns.expectReady('Crate', 'c');
    expect((await ns.get('Job', 'j')).spec.template.spec.containers[0].image).toBe('two');
  });

  test('recreates a Pod whose grace period ended unseen', async () => {
    const pod = (command) => ({
      ...{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' } },
      spec: { nodeName: 'node', containers: [{ name: 'c', image: 'i', command: [command] }] },
    });
    const ns = await crate([pod('one')]);
    await fleet.stopWatcher('east');
    await pack(ns, [pod('two')]);
    await fleet.resync(ns, 'Crate', 'c');
    await ns.expectReady('Crate', 'c', { status: 'Unknown', reason: 'ChildTerminating' });
    await ns.delete('Pod', 'p?gracePeriodSeconds=0');
    await fleet.start('watcher-east');
    await ns.expectReady('Crate', 'c');
    expect((await ns.get('Pod', 'p')).spec.containers[0].command).toEqual(['two']);
  });

  test.each([
    [
      'its kind may not be recreated',
      [secret(), secret({ type: 'example.com/other' })],
      'ImmutableField',
      'cannot be changed at type',
    ],
    [
      'it has opted out of pruning',
      [job({ image: 'one' }, kept), job({ image: 'two' }, kept)],
      'ImmutableField',
      'cannot be changed at spec.template',
    ],
    [
      'its replacement would be invalid',
      [job({ image: 'one' }), job({})],
      'Rejected',
      'spec.template.spec.containers[0].image',
    ],
  ])(
    'keeps an immutable child, with one final error, if %s',
    async (_, [before, after], reason, cause) => {
      const ns = await crate([before]);
      const live = await ns.get(before.kind, before.metadata.name);
      await pack(ns, [after]);
      const failed = await ns.expectFailure('Crate', 'c', reason);
      expect(failed.status.conditions).toMatchObject([
        { message: expect.stringContaining(cause) },
        { type: 'Stalled' },
      ]);
      expect(await ns.get(before.kind, before.metadata.name)).toEqual(live);
    },
  );

  test('gives a status that tells of its children as applied', async () => {
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'c' },
      spec: { ports: [{ port: 80 }] },
    };
    const ns = await crate([service], 'curious');
    const live = await ns.get('Service', 'c');
    await fleet.digested(live);
    expect((await ns.get('Crate', 'c')).status.address).toBe(live.spec.clusterIP);
    expect(fleet.reconciles(ns, 'Crate', 'c')).toHaveLength(1);
  });

  test("is woken neither by a child's status that it has not read, nor by an event that it is past", async () => {
    const ns = await crate([job({ image: 'one' })]);
    const first = await ns.get('Job', 'j');
    await fleet.digested(first);
    await fleet.digested(await ns.edit('Job', 'j/status', { status: { active: 1 } }));
    expect(fleet.reconciles(ns, 'Crate', 'c')).toHaveLength(1);

    await fleet.digested(await ns.edit('Job', 'j', { metadata: { labels: { by: 'hand' } } }));
    expect(fleet.reconciles(ns, 'Crate', 'c')).toHaveLength(2);
    const object = { group: 'batch', kind: 'Job', namespace: ns.name, name: 'j' };
    const version = `${first.metadata.uid}/${first.metadata.resourceVersion}`;
    await fleet.send(ns.cluster, { v: 1, type: 'changed', object, version, change: 'content' });
    await fleet.stack.idle();
    expect(fleet.reconciles(ns, 'Crate', 'c')).toHaveLength(2);
  });

  test("removes a key that leaves a Secret's stringData, and writes nothing once it is converged", async () => {
    const ns = await crate([secret({ stringData: { a: 'ä', b: 'b' } })]);
    await pack(ns, [secret({ stringData: { a: 'ä' } })]);
    await ns.expectReady('Crate', 'c');
    expect(await ns.data('Secret', 's')).toEqual({ a: 'ä' });
    const writes = () => fleet.writes(ns.cluster).filter(({ namespace }) => namespace === ns.name);
    await fleet.stack.idle();
    const before = writes();
    await fleet.digested(await ns.edit('Crate', 'c', { metadata: { annotations: { poke: '1' } } }));
    expect(writes()).toEqual(before);
  });

  test.each([
    [
      'a child twice',
      { children: [configMap('b'), configMap('b')] },
      'InvalidChild',
      'was returned twice',
    ],
    [
      'a child with no name',
      { children: [configMap()] },
      'InvalidOutcome',
      'children[0].metadata.name',
    ],
    ['a child that is null', { children: [null] }, 'InvalidOutcome', 'children[0]'],
    [
      'a child of another version',
      { children: [{ ...job(), apiVersion: 'batch/v2' }] },
      'InvalidChild',
      'batch/v1',
    ],
    [
      'a child with an unknown field',
      { children: [job({ imgae: 'a' })] },
      'Rejected',
      'spec.template.spec.containers[].imgae',
    ],
    [
      'a child with a value of the wrong type',
      { children: [{ ...configMap('b'), data: { a: ['PLANTED'], b: 1 } }] },
      'Rejected',
      'at data.a, data.b',
    ],
    [
      'a child that the server refuses',
      { children: [configMap('Not_A_Name')] },
      'Rejected',
      'metadata.name',
    ],
    ['no children', { status: {} }, 'InvalidOutcome', 'has no `children`'],
    [
      'a status of the wrong type',
      { children: [], status: { address: 1 } },
      'InvalidOutcome',
      'status.address',
    ],
    [
      'a status with an unknown field',
      { children: [], status: { adress: 'a' } },
      'InvalidOutcome',
      'adress',
    ],
  ])(
    'that returns %s stalls, names the cause and prunes nothing',
    async (_, outcome, reason, cause) => {
      const ns = await crate([configMap('a')]);
      await ns.apply('Crate', 'c', { spec: { outcome } });
      const { status } = await ns.expectFailure('Crate', 'c', reason);
      expect(status.conditions).toMatchObject([
        { message: expect.stringContaining(cause) },
        { type: 'Stalled' },
      ]);
      expect(JSON.stringify(status)).not.toContain('PLANTED');
      expect(await ns.get('ConfigMap', 'a')).toBeDefined();
    },
  );

  test('that throws, hangs, spins, forgets an await or never settles harms no other object of its batch', async () => {
    const [ns] = await fleet.namespaces();
    const failing = {
      fail: 'ControllerError',
      hang: 'Timeout',
      spin: 'Timeout',
      restless: 'Unsettled',
    };
    const moods = [...Object.keys(failing), 'forget', 'fine'];
    await fleet.stack.idle();
    await fleet.stopWatcher('east');
    const Records = [];
    for (const mood of moods) {
      await ns.apply('Crate', mood, { spec: { mood, outcome: { children: [configMap(mood)] } } });
      const object = { group: 'outrigger.dev', kind: 'Crate', namespace: ns.name, name: mood };
      const attributes = { MessageGroupId: mood, ApproximateReceiveCount: '1' };
      const body = JSON.stringify({ v: 1, type: 'wake', object });
      Records.push({ messageId: mood, eventSourceARN: ns.cluster.queue.arn, attributes, body });
    }

    const reply = await fleet.stack.functions.reconcile.invoke({ Records });
    expect(reply).toEqual({ ok: true, result: { batchItemFailures: [] } });
    const reasons = {};
    for (const mood of moods) {
      reasons[mood] = readyOf(await ns.get('Crate', mood)).reason;
      await ns.delete('Crate', mood);
    }
    // A retry of the restless one may be under way.
    expect({ ...reasons, restless: fleet.reconciles(ns, 'Crate', 'restless')[0].reason }).toEqual({
      ...failing,
      forget: 'Succeeded',
      fine: 'Succeeded',
    });
    expect(readFileSync(fleet.stack.workspace.logOf('reconcile'), 'utf8')).toContain(
      'A promise that nobody awaited has failed',
    );
  });
}
