import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const backendRef = { name: 'aws' };

export default function creation(fleet) {
  async function tenantWith(value) {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, value);
    return [ns, key];
  }
  const extract = (ns, name, key, target) =>
    ns.apply('ExternalSecret', name, {
      spec: { backendRef, dataFrom: [{ extract: { key } }], target },
    });

  test('a target that was made, but never listed, goes when another takes its place', async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    await extract(ns, 'db', key);
    await fleet.digested(await ns.expectReady('ExternalSecret', 'db'));
    await fleet.stop('reconcile');
    // As a crash between the apply and the first status leaves it.
    await ns.edit('ExternalSecret', 'db/status', { status: null });
    await extract(ns, 'db', key, { name: 'other' });
    await fleet.start('reconcile');

    await ns.expectData('Secret', 'other', { a: '1' });
    await ns.expectGone('Secret', 'db');
  });

  test("someone else's Secret of the object's name is neither listed nor touched", async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    const theirs = await ns.apply('Secret', 'db', { data: { own: btoa('0') } });
    await extract(ns, 'db', key, { name: 'other' });

    const { status } = await ns.expectReady('ExternalSecret', 'db');
    expect(status.inventory['external-secret']).toMatchObject([{ name: 'other' }]);
    expect(await ns.get('Secret', 'db')).toEqual(theirs);
  });

  test("two that Merge share a Secret with its owner's key, and writes then stop", async () => {
    const [ns, key] = await tenantWith('{"a":"1","old":"1"}');
    await fleet.put(`${key}2`, '{"b":"2"}');
    const target = { name: 'shared', creationPolicy: 'Merge' };
    await extract(ns, 'a', key, target);
    await extract(ns, 'b', `${key}2`, target);
    await ns.expectFailure('ExternalSecret', 'a', 'TargetMissing');
    expect(await ns.get('Secret', 'shared')).toBeUndefined();

    const metadata = { labels: { tier: 'theirs' } };
    await ns.edit('ExternalSecret', 'a', { metadata: { labels: { tier: 'ours', team: 'a' } } });
    await ns.apply('Secret', 'shared', {
      metadata,
      type: 'example.com/t',
      data: { own: btoa('0') },
    });
    await ns.expectData('Secret', 'shared', { own: '0', a: '1', old: '1', b: '2' });
    await fleet.put(key, '{"a":"2"}');
    await ns.expectData('Secret', 'shared', { own: '0', a: '2', b: '2' });
    await fleet.expectQuiet(ns, 'ExternalSecret', 'a');
    const { type, metadata: live } = await ns.get('Secret', 'shared');
    expect([type, live.labels, live.ownerReferences]).toEqual([
      'example.com/t',
      { tier: 'theirs', team: 'a' },
      undefined,
    ]);

    await fleet.put(`${key}2`, '{"a":"rival"}');
    await ns.expectFailure('ExternalSecret', 'b', 'Conflict');
    await ns.delete('ExternalSecret', 'a');
    await fleet.stack.idle();
    expect(await ns.data('Secret', 'shared')).toEqual({ own: '0', a: '2', b: '2' });
  });

  test('CreateOrMerge creates what is missing, and deletionPolicy Merge takes back only its own keys', async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    await extract(ns, 'db', key, { creationPolicy: 'CreateOrMerge', deletionPolicy: 'Merge' });
    await ns.expectData('Secret', 'db', { a: '1' });
    await ns.edit('Secret', 'db', { stringData: { own: '0' } });
    await fleet.secrets.deleteSecret({ SecretId: key });
    await ns.expectData('Secret', 'db', { own: '0' });
    await ns.expectReady('ExternalSecret', 'db', {
      status: 'True',
      message: expect.stringContaining('Skipped'),
    });
  });

  test("Merge refuses a ServiceAccount's token", async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    // Kubernetes deletes a token whose account is missing, and `default` is made a moment after its namespace.
    await ns.apply('ServiceAccount', 'app');
    const metadata = { annotations: { 'kubernetes.io/service-account.name': 'app' } };
    await ns.apply('Secret', 'db', { metadata, type: 'kubernetes.io/service-account-token' });
    await extract(ns, 'db', key, { creationPolicy: 'Merge' });
    await ns.expectFailure('ExternalSecret', 'db', 'Forbidden');
  });

  test("an Orphan keeps others' keys with no write, is repaired only by a refresh, and outlives its object", async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    await extract(ns, 'db', key, { creationPolicy: 'Orphan' });
    await ns.expectReady('ExternalSecret', 'db');
    await ns.edit('Secret', 'db', { stringData: { own: '0' } });
    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');

    await ns.edit('Secret', 'db', { stringData: { a: 'edited' } });
    await ns.expectReady('ExternalSecret', 'db', { reason: 'Drifted' });
    expect(await ns.data('Secret', 'db')).toEqual({ a: 'edited', own: '0' });
    await fleet.put(key, '{"a":"2"}');
    await ns.expectData('Secret', 'db', { a: '2', own: '0' });

    await ns.delete('ExternalSecret', 'db');
    await fleet.stack.idle();
    expect((await ns.get('Secret', 'db')).metadata.ownerReferences).toBeUndefined();
    await fleet.put(key, '{"a":"3"}');
    await extract(ns, 'db', key, { creationPolicy: 'Orphan' });
    await ns.expectData('Secret', 'db', { a: '3', own: '0' });
    await ns.delete('Secret', 'db');
    await ns.expectFailure('ExternalSecret', 'db', 'TargetMissing');
  });

  test('None reads, and writes no target', async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    await extract(ns, 'db', key, { creationPolicy: 'None' });
    const { status } = await ns.expectReady('ExternalSecret', 'db');
    expect([status.sources[0].key, status.binding]).toEqual([key, undefined]);
    expect(await ns.get('Secret', 'db')).toBeUndefined();
  });

  test('Delete removes the target with a secret that is scheduled for deletion, until it is restored', async () => {
    const [ns, key] = await tenantWith('{"a":"1"}');
    await extract(ns, 'db', key, { deletionPolicy: 'Delete' });
    await ns.expectData('Secret', 'db', { a: '1' });
    await fleet.secrets.deleteSecret({ SecretId: key });
    await ns.expectReady('ExternalSecret', 'db', { status: 'True', reason: 'Deleted' });
    expect(await ns.get('Secret', 'db')).toBeUndefined();
    await fleet.secrets.restoreSecret({ SecretId: key });
    await ns.expectData('Secret', 'db', { a: '1' });
  });

  test.each(['Secret', 'ConfigMap'])(
    'an immutable %s stays Ready through a rotation, and is made anew once deleted',
    async (kind) => {
      const [ns, key] = await tenantWith('{"a":"1"}');
      const spec = { backendRef, dataFrom: [{ extract: { key } }], target: { immutable: true } };
      await ns.apply(`External${kind}`, 'db', { spec });
      await ns.expectReady(`External${kind}`, 'db');
      await fleet.put(key, '{"a":"2"}');
      await fleet.expectQuiet(ns, `External${kind}`, 'db');
      await ns.expectReady(`External${kind}`, 'db');
      expect([(await ns.get(kind, 'db')).immutable, await ns.data(kind, 'db')]).toEqual([
        true,
        { a: '1' },
      ]);
      await ns.delete(kind, 'db');
      await ns.expectData(kind, 'db', { a: '2' });
    },
  );

  test('a change of type makes an owned Secret anew, and gives an orphan one final error', async () => {
    const [ns, key] = await tenantWith('{"tls.crt":"c","tls.key":"k"}');
    const template = { type: 'kubernetes.io/tls' };
    for (const creationPolicy of ['Owner', 'Orphan']) {
      await extract(ns, creationPolicy.toLowerCase(), key, { creationPolicy });
      await ns.expectReady('ExternalSecret', creationPolicy.toLowerCase());
      await extract(ns, creationPolicy.toLowerCase(), key, { creationPolicy, template });
    }
    await eventually(async () =>
      expect((await ns.get('Secret', 'owner')).type).toBe(template.type),
    );
    const orphan = await ns.expectFailure('ExternalSecret', 'orphan', 'ImmutableField');
    expect(readyOf(orphan).message).toContain('cannot be changed at type');
    expect((await ns.get('Secret', 'orphan')).type).toBe('Opaque');
  });
}
