import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import {
  EsoClusterSecret,
  esoManager,
  EsoSecret,
  reading,
  syncedByEso,
} from '../../support/objects/eso.ts';
import { eventually } from '../../support/eventually.ts';
import { deleteAndCollect, esoTenant, guard, ownersOf } from './site.ts';

const adopting = { annotations: { 'outrigger.dev/adopt': 'true' } };

export default function gitOps(fleet) {
  test('one apply-and-prune of what import leaves takes no Secret away, even with the watcher down', async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    const { secret } = await syncedByEso(ns, 'db', reading(key), values);
    const wasUntouched = await guard(ns, secret);
    await fleet.stopWatcher('east');

    const { stdout } = await run(['import', '--from-cluster']);
    const objects = parseAllDocuments(stdout).map((each) => each.toJS());
    for (const { apiVersion, kind, metadata, spec } of objects) {
      const resource = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
      await ns.apply(resource, metadata.name, { metadata, spec });
    }
    // Nothing is left to prune.
    expect(objects.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`).sort()).toEqual([
      'external-secrets.io/v1 ExternalSecret',
      'external-secrets.io/v1 SecretStore',
      'outrigger.dev/v1 ExternalBackend',
      'outrigger.dev/v1 ExternalSecret',
    ]);
    expect(await ns.get('Secret', 'db')).toEqual(secret);

    await fleet.start('watcher-east');
    await ns.expectReady('ExternalSecret', 'db');
    await deleteAndCollect(ns, EsoSecret, 'db');
    await eventually(async () =>
      expect(ownersOf(await ns.get('Secret', 'db'))).toEqual([['outrigger.dev/v1', true]]),
    );
    await wasUntouched();

    await fleet.put(key, '{"user":"next"}');
    await ns.expectData('Secret', 'db', { user: 'next' });
  });

  test("an object that merges takes only its own keys, and leaves the Secret's owner be", async () => {
    const { ns, key, values } = await esoTenant(fleet);
    await syncedByEso(ns, 'db', reading(key), { generated: 'once' });
    const patch = [
      `${ns.path('Secret', 'db')}?fieldManager=${esoManager('extra')}`,
      { stringData: values },
    ];
    const secret = await ns.call('PATCH', ...patch, 'application/merge-patch+json');
    const wasUntouched = await guard(ns, secret);
    await ns.backend();
    const target = { name: 'db', creationPolicy: 'Merge' };
    const spec = { backendRef: { name: 'aws' }, dataFrom: [{ extract: { key } }], target };
    await ns.apply('ExternalSecret', 'extra', { metadata: adopting, spec });
    await ns.expectReady('ExternalSecret', 'extra');
    await wasUntouched();
    expect(ownersOf(await ns.get('Secret', 'db'))).toEqual([[EsoSecret.apiVersion, true]]);
  });

  test("a ClusterExternalSecret's Secret is planned, moved by its manifest alone, and released", async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    const { metadata } = await ns.apply(EsoClusterSecret, 'wide', { spec: {} });
    const { apiVersion, kind } = EsoClusterSecret;
    const ownerReferences = [
      { apiVersion, kind, name: 'wide', uid: metadata.uid, controller: true },
    ];
    const { secret } = await syncedByEso(ns, 'wide', reading(key), values);
    await ns.edit(EsoSecret, 'wide', { metadata: { ownerReferences } });
    const wasUntouched = await guard(ns, secret);
    expect((await run(['plan', '--from-cluster'])).stdout).toMatch(/^Of 1 target, 0 would change/);
    expect(await run(['adopt', '--all'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('It is made by ClusterExternalSecret wide'),
    });

    await ns.backend();
    await ns.edit(EsoSecret, 'wide', { spec: { target: { creationPolicy: 'None' } } });
    const externalSecretSpec = { backendRef: { name: 'aws' }, dataFrom: [{ extract: { key } }] };
    const spec = { namespaces: [ns.name], externalSecretSpec };
    await ns.apply('ClusterExternalSecret', 'wide', { metadata: adopting, spec });
    await ns.expectReady('ExternalSecret', 'wide');
    expect(await run(['release', '--all'])).toMatchObject({ status: 0, stderr: '' });
    await deleteAndCollect(ns, 'ClusterExternalSecret', 'wide');
    await ns.expectGone('ExternalSecret', 'wide');
    await wasUntouched();
    expect(ownersOf(await ns.get('Secret', 'wide'))).toEqual([[EsoSecret.apiVersion, true]]);
  });

  test('the annotation waits while ESO would fight over the Secret', async () => {
    const { ns, key, values } = await esoTenant(fleet);
    const target = { creationPolicy: 'Orphan' };
    const { secret } = await syncedByEso(ns, 'db', reading(key, { target }), values);
    await ns.backend();
    const spec = { backendRef: { name: 'aws' }, dataFrom: [{ extract: { key } }], target };
    await ns.apply('ExternalSecret', 'db', { metadata: adopting, spec });
    await ns.expectReady('ExternalSecret', 'db', { reason: 'AwaitingHandover' });
    expect(await ns.get('Secret', 'db')).toEqual(secret);

    await ns.edit(EsoSecret, 'db', { spec: { target: { creationPolicy: 'None' } } });
    await fleet.resync(ns, 'ExternalSecret', 'db');
    await ns.expectReady('ExternalSecret', 'db');
  });

  test('the annotation takes no Secret from any other owner, nor one that it would have to make anew', async () => {
    const { ns, key } = await esoTenant(fleet);
    await ns.backend();
    const { uid } = (await ns.apply('ConfigMap', 'owner')).metadata;
    const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid, controller: true };
    const secrets = [
      await ns.apply('Secret', 'owned', { metadata: { ownerReferences: [owner] } }),
      await ns.apply('Secret', 'typed', { type: 'example.com/other' }),
      await ns.apply('Secret', 'frozen', { immutable: true }),
    ];
    for (const secret of secrets) {
      const { name } = secret.metadata;
      const spec = { backendRef: { name: 'aws' }, dataFrom: [{ extract: { key } }] };
      await ns.apply('ExternalSecret', name, { metadata: adopting, spec });
      await ns.expectFailure('ExternalSecret', name, 'Conflict');
      expect(await ns.get('Secret', name)).toEqual(secret);
    }
  });
}
