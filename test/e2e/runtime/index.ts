import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import kinds from './kinds.ts';
import kubernetes from './kubernetes.ts';

export default function suite(fleet) {
  fleet.startSuite('runtime', {
    app: 'test/fixtures/widget-app.ts',
    // Leaves a controller 5 of an invocation's 20 seconds.
    settings: { reserveSeconds: 15 },
  });

  async function widget(spec, name = 'w') {
    const [ns] = await fleet.namespaces();
    await ns.apply('Widget', name, { spec });
    return ns;
  }

  describe('children', () => {
    test('are listed in status before they are made, and pruned after the rest is applied', async () => {
      // The API server refuses a new kind's children until its admission has learnt of the kind.
      await (await widget({ children: ['a'] })).expectReady('Widget', 'w');
      const ns = await widget({ children: ['a', 'b'] });
      await ns.expectReady('Widget', 'w');
      await fleet.digested(await ns.get('ConfigMap', 'b'));
      await ns.edit('Widget', 'w', { spec: { children: ['b', 'c'] } });
      const { status } = await ns.expectReady('Widget', 'w');
      expect(status.inventory.widget).toMatchObject([
        { cluster: 'east', kind: 'ConfigMap', namespace: ns.name, name: 'b' },
        { cluster: 'east', kind: 'ConfigMap', namespace: ns.name, name: 'c' },
      ]);
      await fleet.stack.idle();
      const writes = fleet
        .writes(ns.cluster)
        .filter(({ namespace, resource }) => namespace === ns.name && resource !== 'events')
        .map(({ verb, name, subresource }) => `${verb} ${subresource ?? name}`);
      expect(writes).toEqual([
        ...['patch w', 'patch status', 'patch a', 'patch b', 'patch status'],
        ...['patch status', 'patch c', 'delete a', 'patch status'],
      ]);
      expect(fleet.reconciles(ns, 'Widget', 'w')).toHaveLength(2);
    });

    test('are not pruned once someone has taken them over', async () => {
      const ns = await widget({ children: ['a'] });
      await ns.expectReady('Widget', 'w');
      const heir = await ns.apply('ConfigMap', 'heir');
      const ownerReferences = [
        {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          name: 'heir',
          uid: heir.metadata.uid,
          controller: true,
        },
      ];
      await ns.edit('ConfigMap', 'a', { metadata: { ownerReferences } });
      await ns.expectFailure('Widget', 'w', 'Conflict');
      await ns.edit('Widget', 'w', { spec: { children: [] } });
      const { status } = await ns.expectReady('Widget', 'w');
      expect(status.inventory).toBeUndefined();
      expect(await ns.data('ConfigMap', 'a')).toEqual({ name: 'a' });
    });

    test.each([
      ['throw', 'ControllerError', 'RangeError: Cannot use this widget'],
      ['terminal', 'Unfit', 'This widget will never do.'],
      ['hang', 'Timeout', 'ran out of time'],
      ['undeclared', 'InvalidChild', 'does not list under `owns`'],
      ['abroad', 'InvalidChild', "outside its owner's namespace"],
    ])(
      'outlive a controller that misbehaves (%s), and status names the cause',
      async (misbehave, reason, cause) => {
        const ns = await widget({ children: ['a'] });
        await ns.expectReady('Widget', 'w');
        await ns.edit('Widget', 'w', { spec: { misbehave, children: [] } });
        const failed = await ns.expectFailure('Widget', 'w', reason);
        expect(readyOf(failed).message).toContain(cause);
        expect(failed.status.inventory.widget).toHaveLength(1);
        expect(await ns.data('ConfigMap', 'a')).toEqual({ name: 'a' });
        await ns.delete('Widget', 'w');
        await ns.expectGone('Widget', 'w');
      },
    );
  });

  test('a list wakes its reader when a match comes, changes, is relabelled or goes, and not otherwise', async () => {
    const ns = await widget({ select: 'pick=yes' });
    const expectSelected = (selected) =>
      eventually(async () =>
        expect((await ns.get('Widget', 'w')).status.selected).toEqual(selected),
      );
    const metadata = { labels: { pick: 'yes' } };
    await expectSelected([]);
    await ns.apply('ConfigMap', 'a', { metadata, data: { name: '1' } });
    await expectSelected(['a=1']);
    await ns.edit('ConfigMap', 'a', { data: { name: '2' } });
    await expectSelected(['a=2']);

    await fleet.digested(await ns.apply('ConfigMap', 'b', { data: { name: '1' } }));
    const passes = fleet.reconciles(ns, 'Widget', 'w').length;
    await fleet.digested(await ns.edit('ConfigMap', 'b', { data: { name: '2' } }));
    expect(fleet.reconciles(ns, 'Widget', 'w')).toHaveLength(passes);

    await ns.edit('ConfigMap', 'b', { metadata });
    await expectSelected(['a=2', 'b=2']);
    await ns.delete('ConfigMap', 'a');
    await expectSelected(['b=2']);
  });

  test('a finalizer keeps a deleted object until its cleanup has succeeded', async () => {
    const ns = await widget({ cleanupNeeds: 'permit' });
    const { metadata } = await ns.expectReady('Widget', 'w');
    expect(metadata.finalizers).toEqual(['outrigger.dev/widget']);
    await ns.delete('Widget', 'w');
    await ns.expectFailure('Widget', 'w', 'Waiting');
    await ns.apply('ConfigMap', 'permit');
    await ns.expectGone('Widget', 'w');
  });

  test.each([
    ['shorter', 1],
    ['longer', 3],
  ])(
    'a delay %s than the heartbeat brings another reconcile, until it is no longer asked for',
    async (_, after) => {
      const ns = await widget({ after });
      const timed = () =>
        fleet
          .reconciles(ns, 'Widget', 'w')
          .filter(({ wokenBy }) => wokenBy.includes('timer/again'));
      await eventually(() => expect(timed().length).toBeGreaterThanOrEqual(2));
      await ns.edit('Widget', 'w', { spec: { after: null } });
      await eventually(async () => {
        const rows = await fleet.ledgerRowsOf(`${ns.name}/`);
        expect(rows.filter(({ pk }) => !pk.startsWith('edges#')).map(({ sk }) => sk)).toEqual([
          `${ns.name}/w`,
        ]);
      });
    },
  );

  test('a failure is retried and reported once, and a terminal one is not retried', async () => {
    const ns = await widget({ misbehave: 'terminal' }, 'final');
    await ns.expectFailure('Widget', 'final', 'Unfit');
    await ns.apply('Widget', 'retried', { spec: { misbehave: 'throw' } });
    const { metadata } = await ns.expectFailure('Widget', 'retried', 'ControllerError');
    await eventually(() =>
      expect(fleet.reconciles(ns, 'Widget', 'retried').length).toBeGreaterThanOrEqual(3),
    );

    expect(fleet.reconciles(ns, 'Widget', 'final')).toHaveLength(1);
    expect(await ns.events('retried')).toHaveLength(1);
    expect((await ns.get('Widget', 'retried')).metadata.resourceVersion).toBe(
      metadata.resourceVersion,
    );
    await ns.delete('Widget', 'retried');
  });

  test("an error's message is withheld once the controller has read a Secret", async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply('Secret', 'input', { data: { value: btoa('PLANTED') } });
    await ns.apply('Widget', 'w', { spec: { readSecret: 'input', misbehave: 'throw' } });
    const failed = await ns.expectFailure('Widget', 'w', 'ControllerError');
    expect(readyOf(failed).message).toContain('RangeError');
    await fleet.stack.idle();
    const log = readFileSync(fleet.stack.workspace.logOf('reconcile'), 'utf8');
    expect(JSON.stringify([failed.status, await ns.events('w'), log])).not.toContain('PLANTED');
    await ns.delete('Widget', 'w');
  });

  test('the watcher and the functions may do only what the app declares', async () => {
    const [ns] = await fleet.namespaces();
    const watcher = 'system:serviceaccount:outrigger-system:outrigger-watcher';
    const may = async (user, verb, resource, namespace = ns.name) => {
      const spec = { user, resourceAttributes: { namespace, verb, resource, group: '' } };
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
      return (await ns.call('POST', path, { spec })).status.allowed;
    };
    expect({
      watch: await may(watcher, 'watch', 'configmaps'),
      writeAsWatcher: await may(watcher, 'patch', 'configmaps'),
      writeOwned: await may('outrigger-functions', 'patch', 'configmaps'),
      writeRead: await may('outrigger-functions', 'patch', 'secrets'),
      readUndeclared: await may('outrigger-functions', 'get', 'pods'),
    }).toEqual({
      watch: true,
      writeAsWatcher: false,
      writeOwned: true,
      writeRead: false,
      readUndeclared: false,
    });
  });

  // These need only an API server, so they share this one.
  describe('on a real API server,', () => kubernetes(fleet));
  describe('kinds:', () => kinds(fleet));
}
