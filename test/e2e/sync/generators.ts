import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const dataFrom = [{ sourceRef: { generatorRef: { kind: 'Password', name: 'g' } } }];

export default function generators(fleet) {
  test('comes back to a deleted orphan by the edit that the status advises', async () => {
    const ns = await fleet.tenant();
    const target = { creationPolicy: 'Orphan' };
    await ns.apply('Password', 'g', { spec: { length: 12 } });
    await ns.apply('ExternalSecret', 'db', { spec: { dataFrom, target, refreshInterval: '720h' } });
    await ns.expectReady('ExternalSecret', 'db');
    const data = await ns.data('Secret', 'db');
    await ns.delete('Secret', 'db');
    const failed = await ns.expectFailure('ExternalSecret', 'db', 'TargetMissing');
    expect(readyOf(failed).message).toContain('add or change any label');
    await ns.edit('ExternalSecret', 'db', { metadata: { labels: { repair: 'now' } } });
    await ns.expectData('Secret', 'db', data);
  });

  test("is kept through a resync, a deleted target or companion, a failure and another source's rotation", async () => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, 'one');
    await ns.externalSecret('db', key, { dataFrom });
    await ns.expectFailure('ExternalSecret', 'db', 'GeneratorNotFound');
    await ns.apply('Password', 'g', { spec: { length: 12 } });
    await ns.expectReady('ExternalSecret', 'db');
    const { password } = await ns.data('Secret', 'db');
    expect(password).toHaveLength(12);

    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');
    await ns.delete('Secret', 'db');
    await ns.expectData('Secret', 'db', { password, value: 'one' });
    fleet.failCalls(key, 'AccessDeniedException');
    await fleet.put(key, 'two');
    await ns.expectFailure('ExternalSecret', 'db', 'AccessDenied');
    await fleet.undoFaults();
    await ns.expectData('Secret', 'db', { password, value: 'two' });

    const companion = (await ns.get('Secret')).items.find(({ metadata }) => metadata.name !== 'db');
    await ns.delete('Secret', companion.metadata.name);
    await ns.edit('ExternalSecret', 'db', { metadata: { labels: { chart: 'v2' } } });
    await eventually(async () =>
      expect(Object.values(await ns.data('Secret', companion.metadata.name))).toContain(password),
    );
    await ns.delete('Secret', 'db');
    await ns.expectData('Secret', 'db', { password, value: 'two' });

    await ns.edit('ExternalSecret', 'db', { metadata: { annotations: { 'force-sync': '1' } } });
    await eventually(async () =>
      expect((await ns.data('Secret', 'db')).password).not.toBe(password),
    );
    const { annotations } = (await ns.get('ExternalSecret', 'db')).metadata;
    const kept = await ns.data('Secret', annotations['outrigger.dev/generated']);
    expect(Object.entries(kept)).toContainEqual([
      expect.stringMatching(/^previous\..*\.password$/),
      password,
    ]);

    await ns.delete('ExternalSecret', 'db');
    await eventually(async () => expect((await ns.get('Secret')).items).toEqual([]));
  });

  test('is made anew when the interval is up, also for a ConfigMap and with no backend', async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply('UUID', 'g');
    const dataFrom = [{ sourceRef: { generatorRef: { kind: 'UUID', name: 'g' } } }];
    await ns.apply('ExternalConfigMap', 'id', { spec: { dataFrom, refreshInterval: '10s' } });
    await ns.expectReady('ExternalConfigMap', 'id');
    await ns.expectReady('UUID', 'g');
    const { uuid } = await ns.data('ConfigMap', 'id');
    await eventually(async () => expect((await ns.data('ConfigMap', 'id')).uuid).not.toBe(uuid));
    await ns.delete('ExternalConfigMap', 'id');
  });

  test('that cannot be made shows on its generator', async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply('Password', 'g', { spec: { length: 64 } });
    const generator = await ns.expectFailure('Password', 'g', 'InvalidGenerator');
    expect(readyOf(generator).message).toContain('allowRepeat');
  });
}
