import { expect, test } from '@jest/globals';
import { jsonLines } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

export default function suite(fleet) {
  fleet.startSuite('quiet', {
    settings: { resyncPageSize: 2, resyncPauseSeconds: 1, fanOutPageSize: 2 },
  });

  const notTheLease = ({ resource }) => resource !== 'leases';

  test('a rotation costs one reconcile, one read and three writes: no write wakes its writer', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/echo', 'one');
    await fleet.stack.idle();
    await east.externalSecret('db', 'shared/echo');
    await east.expectReady('ExternalSecret', 'db');
    await fleet.digested(await east.get('Secret', 'db'));
    const before = fleet.writes(east.cluster).length;
    const rotations = fleet.stack.front.counts.get('secretsmanager:PutSecretValue');

    await fleet.put('shared/echo', 'two');
    await east.expectData('Secret', 'db', { value: 'two' });
    await fleet.digested(await east.get('Secret', 'db'));

    expect(fleet.reconciles(east, 'ExternalSecret', 'db').map(({ wokenBy }) => wokenBy)).toEqual([
      ['object'],
      ['source/SecretsManager/123456789012/us-east-1/shared/echo'],
    ]);
    expect(fleet.stack.front.counts.get('secretsmanager:PutSecretValue')).toBe(rotations + 1);
    expect(fleet.backendCalls('shared/echo')).toHaveLength(2);
    expect(fleet.writes(east.cluster).slice(before).filter(notTheLease)).toMatchObject([
      { resource: 'secrets', dryRun: false },
      { resource: 'externalsecrets', subresource: 'status' },
      { resource: 'events' },
    ]);
  });

  test('a rotation reaches more readers than one page holds', async () => {
    const east = await fleet.settledTenant();
    const names = [...'abcde'];
    await fleet.put('shared/popular', 'one');
    for (const name of names) await east.externalSecret(name, 'shared/popular');
    for (const name of names) await east.expectReady('ExternalSecret', name);
    await fleet.stack.idle();
    await fleet.put('shared/popular', 'two');
    for (const name of names) await east.expectData('Secret', name, { value: 'two' });
  });

  test("a converged fleet makes no write but the Lease's, through checks and resyncs", async () => {
    const tenants = await fleet.tenants();
    await fleet.put('shared/calm', '{"text":"one","empty":"","__proto__":"p","constructor":"c"}');
    await fleet.put('shared/hollow', '{}');
    await fleet.put('shared/bytes', Buffer.from([0xff]));
    const spec = (key, more) => ({
      spec: {
        backendRef: { name: 'aws' },
        refreshInterval: '2s',
        dataFrom: [{ extract: { key } }],
        ...more,
      },
    });
    const bytes = { data: [{ secretKey: 'bytes', remoteRef: { key: 'shared/bytes' } }] };
    const objects = ['ExternalSecret', 'ExternalConfigMap'].flatMap((kind) => [
      [kind, 'calm', spec('shared/calm', bytes), 'True'],
      [kind, 'hollow', spec('shared/hollow'), 'True'],
      [kind, 'failing', spec('shared/absent'), 'False'],
    ]);
    for (const tenant of tenants) {
      for (const [kind, name, content] of objects) await tenant.apply(kind, name, content);
      for (const [kind, name, , status] of objects)
        await tenant.expectReady(kind, name, { status });
      await tenant.edit('Secret', 'hollow', { stringData: { foreign: 'key' } });
    }
    const { data } = await tenants[0].get('Secret', 'calm');
    expect(Object.keys(data).sort()).toEqual([
      '__proto__',
      'bytes',
      'constructor',
      'empty',
      'text',
    ]);
    await fleet.stack.idle();
    const before = tenants.map(({ cluster }) => fleet.writes(cluster).length);

    for (const tenant of tenants) {
      const checks = () => fleet.backendCalls('shared/', 'ListSecrets').length;
      const checksBefore = checks();
      await fleet.stop(`watcher-${tenant.cluster.name}`);
      await fleet.start(`watcher-${tenant.cluster.name}`);
      await fleet.send(tenant.cluster, { v: 1, type: 'resync' });
      await eventually(() => {
        for (const [kind, name] of objects) {
          expect(fleet.reconciles(tenant, kind, name).flatMap(({ wokenBy }) => wokenBy)).toContain(
            'resync',
          );
        }
        expect(checks()).toBeGreaterThan(checksBefore + 4);
      });
    }

    tenants.forEach(({ cluster }, index) => {
      const writes = fleet.writes(cluster).slice(before[index]);
      expect(new Set(writes.map(({ resource }) => resource))).toEqual(new Set(['leases']));
    });
    for (const tenant of tenants)
      for (const [kind, name] of objects) await tenant.delete(kind, name);
  });

  test.each([
    ['SecretsManager', 'shared/bulk', ['ListSecrets']],
    ['ParameterStore', '/shared/bulk', ['GetParameters', 'GetParameters']],
  ])(
    'a check of 12 keys in %s is made in bulk, and ends with its last reader',
    async (service, root, calls) => {
      const east = await fleet.settledTenant(service);
      const keys = Array.from({ length: 12 }, (_, index) => `${root}/${index}`);
      for (const key of keys) await fleet.put(key, 'value');
      await fleet.stack.idle();
      const rounds = () =>
        jsonLines(fleet.stack.workspace.logOf('reconcile')).filter(
          ({ message, sources }) => message === 'Checked versions' && sources === keys.length,
        );
      const roundsBefore = rounds().length;
      const data = keys.map((key, index) => ({ secretKey: `k${index}`, remoteRef: { key } }));
      await east.apply('ExternalSecret', 'db', {
        spec: { backendRef: { name: 'aws' }, refreshInterval: '1s', data },
      });
      await east.expectReady('ExternalSecret', 'db');
      const reads = fleet.backendCalls(root).length;

      const actions = () =>
        fleet
          .backendCalls(root)
          .slice(reads)
          .map(({ action }) => action);
      await eventually(() => expect(actions().length).toBeGreaterThanOrEqual(3 * calls.length));
      await fleet.stop('reconcile');
      expect(actions()).toEqual(
        rounds()
          .slice(roundsBefore)
          .flatMap(() => calls),
      );
      expect(fleet.reconciles(east, 'ExternalSecret', 'db')).toHaveLength(1);
      await fleet.start('reconcile');

      await east.delete('ExternalSecret', 'db');
      await eventually(async () => {
        const rows = await fleet.ledgerRows();
        expect(
          rows.filter(({ pk }) =>
            /^(checks#east#.*#1$|reader#east#version-checks#.*\/1-)/.test(pk),
          ),
        ).toEqual([]);
      });
    },
  );
}
