import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import {
  awsStore,
  esoManager,
  EsoPassword,
  EsoSecret,
  esoSecretOf,
  EsoStore,
  reading,
  syncedByEso,
} from '../../support/objects/eso.ts';
import { deleteAndCollect, ecrGenerator, esoTenant, guard, ownersOf } from './site.ts';

const managersOfData = ({ metadata }) =>
  metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1['f:data']).map((each) => each.manager);

export default function handover(fleet) {
  test('leaves a Secret as it is through adoption, the deletion of the old object, and release', async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    const spec = reading(key, { target: { deletionPolicy: 'Delete' } });
    const { secret } = await syncedByEso(ns, 'db', spec, values);
    const wasUntouched = await guard(ns, secret);
    const said = (text) => ({
      status: 0,
      stdout: `ExternalSecret ${ns.name}/db ${text}\n`,
      stderr: '',
    });

    expect(await run(['adopt', 'db'])).toEqual(said('adopted'));
    expect(ownersOf(await ns.get('Secret', 'db'))).toEqual([
      [EsoSecret.apiVersion, false],
      ['outrigger.dev/v1', true],
    ]);
    expect((await ns.get(EsoSecret, 'db')).spec.target).toEqual({
      creationPolicy: 'None',
      deletionPolicy: 'Retain',
    });
    expect(JSON.parse((await run(['adopt', 'db', '--json'])).stdout)).toEqual({
      objects: [{ namespace: ns.name, name: 'db', result: 'was adopted already' }],
    });
    await deleteAndCollect(ns, EsoSecret, 'db');
    await ns.delete(EsoStore, 'aws');
    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');

    expect(await run(['release', 'db'])).toEqual(said('released'));
    await ns.expectFailure('ExternalSecret', 'db', 'Released');
    await deleteAndCollect(ns, 'ExternalSecret', 'db');
    expect(await run(['release', 'db'])).toEqual(said("is ESO's already"));
    await wasUntouched();

    const theirs = await ns.get(EsoSecret, 'db');
    const back = await ns.get('Secret', 'db');
    expect(theirs.spec).toMatchObject(spec);
    expect((await ns.get(EsoStore, 'aws')).spec).toMatchObject(awsStore);
    expect(back.metadata).toMatchObject(esoSecretOf(theirs, values).metadata);
    expect(managersOfData(back)).toEqual([esoManager('db')]);
  });

  test('keeps generated values, orphans and immutable Secrets, and the sources are followed after it', async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    await ns.apply(EsoPassword, 'g', { spec: { length: 12, symbols: 0 } });
    const generatorRef = { apiVersion: EsoPassword.apiVersion, kind: 'Password', name: 'g' };
    const uuid = crypto.randomUUID();
    const laidOut = {
      generated: [
        {
          secretStoreRef: { name: 'aws' },
          data: [{ secretKey: 'user', remoteRef: { key, property: 'user' } }],
          dataFrom: [{ sourceRef: { generatorRef } }],
          target: { template: { data: { url: 'db://{{ .user }}:{{ .password }}@host' } } },
        },
        { url: 'db://app:ByEsoLongAgo@host' },
      ],
      salted: [
        reading(key, { target: { template: { data: { id: '{{ .user }}-{{ uuidv4 }}' } } } }),
        { id: `app-${uuid}` },
      ],
      orphan: [reading(key, { target: { creationPolicy: 'Orphan' } }), values],
      frozen: [reading(key, { target: { immutable: true } }), { password: 'of last year' }],
    };
    const secrets = [];
    for (const [name, [spec, data]] of Object.entries(laidOut))
      secrets.push((await syncedByEso(ns, name, spec, data)).secret);
    const wereUntouched = await guard(ns, ...secrets);

    expect(await run(['adopt', '--all'])).toMatchObject({ status: 0, stderr: '' });
    for (const name of Object.keys(laidOut)) await deleteAndCollect(ns, EsoSecret, name);
    await fleet.expectQuiet(ns, 'ExternalSecret', 'salted');
    await wereUntouched();

    await fleet.put(key, '{"user":"next"}');
    await ns.expectData('Secret', 'generated', { url: 'db://next:ByEsoLongAgo@host' });
    await ns.expectData('Secret', 'salted', { id: `next-${uuid}` });
    await ns.expectData('Secret', 'orphan', { user: 'next' });

    const { stdout } = await run(['release', 'generated', 'salted', 'orphan']);
    expect(stdout.match(/CreatedOnce/g)).toHaveLength(2);
    const policies = ['generated', 'salted', 'orphan'].map(
      async (name) => (await ns.get(EsoSecret, name)).spec.refreshPolicy,
    );
    expect(await Promise.all(policies)).toEqual(['CreatedOnce', 'CreatedOnce', 'Periodic']);
    await deleteAndCollect(ns, 'ExternalSecret', 'generated');
    expect(await ns.data('Secret', 'generated')).toEqual({ url: 'db://next:ByEsoLongAgo@host' });
  });

  test('replaces a credential that expires, traces it, and has ESO replace it on release', async () => {
    const { ns, run } = await esoTenant(fleet);
    const generatorRef = await ecrGenerator(ns);
    const spec = {
      dataFrom: [{ sourceRef: { generatorRef } }],
      target: { template: { data: { login: '{{ .username }}:{{ .password }}' } } },
    };
    await syncedByEso(ns, 'pull', spec, { login: 'AWS:stale' });

    expect((await run(['adopt', 'pull'])).stderr).toContain('--force');
    expect(fleet.calls.filter(({ service }) => service === 'ecr')).toEqual([]);
    expect(await run(['adopt', 'pull', '--force'])).toMatchObject({ status: 0, stderr: '' });
    expect((await ns.data('Secret', 'pull')).login).toMatch(/^AWS:(?!stale)/);
    const [held] = (await ns.get('ExternalSecret', 'pull')).status.credentials;
    for (const subject of ['secret/pull', 'ecrauthorizationtoken/ecr']) {
      const { credentials } = JSON.parse((await run(['trace', subject, '--json'])).stdout);
      expect(credentials).toMatchObject([{ ...held, target: 'Secret/pull' }]);
    }

    expect((await run(['release', 'pull'])).stdout).toMatch(/ released\n$/);
    const theirs = await ns.get(EsoSecret, 'pull');
    expect(theirs.spec.refreshPolicy).not.toBe('CreatedOnce');
    expect(theirs.status?.refreshTime).toBeUndefined();
  });

  test('leaves a Secret with ESO if a key would change or a grant is missing, and goes on when run again', async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    await fleet.put('private/db', JSON.stringify(values));
    await syncedByEso(ns, 'stale', reading(key), { ...values, password: 'old' });
    await syncedByEso(ns, 'ungranted', reading('private/db'), values);
    const all = async () => [(await ns.get('Secret')).items, (await ns.get(EsoSecret)).items];
    const before = await all();

    const { status, stderr } = await run(['adopt', '--all']);
    expect(status).toBe(1);
    expect(stderr).toMatch(/stale: Secret .* would be changed \(~ password\)\. Give --force/);
    expect(stderr).toMatch(/ungranted: Forbidden: /);
    expect(await all()).toEqual(before);

    const home = { accounts: ['123456789012'], regions: ['us-east-1'] };
    await fleet.grant({ ...home, secretsManager: ['private/*'] });
    expect(await run(['adopt', '--all', '--force'])).toMatchObject({ status: 0, stderr: '' });
    expect(await ns.data('Secret', 'stale')).toEqual(values);
    expect(readyOf(await ns.get('ExternalSecret', 'ungranted')).status).toBe('True');
  });

  test('back to ESO needs no Outrigger, and is refused for a field that ESO lacks', async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    await ns.backend();
    await ns.edit('ExternalBackend', 'aws', { metadata: { labels: { store: 'aws' } } });
    const dataFrom = [{ extract: { key } }];
    const backendSelector = { matchLabels: { store: 'aws' } };
    await ns.apply('ExternalSecret', 'db', { spec: { backendRef: { name: 'aws' }, dataFrom } });
    await ns.apply('ExternalSecret', 'picky', { spec: { backendSelector, dataFrom } });
    await ns.expectReady('ExternalSecret', 'db');
    await ns.expectReady('ExternalSecret', 'picky');
    const wasUntouched = await guard(ns, await ns.get('Secret', 'db'));
    await fleet.stopWatcher('east');

    expect(await run(['release', '--all', '--timeout', '1'])).toEqual({
      status: 1,
      stdout: `ExternalSecret ${ns.name}/db released\n`,
      stderr: expect.stringMatching(/picky: ESO cannot take spec\.backendSelector/),
    });
    await fleet.start('watcher-east');
    await ns.expectFailure('ExternalSecret', 'db', 'Released');
    await fleet.put(key, '{"user":"next"}');
    await ns.expectData('Secret', 'picky', { user: 'next' });
    await wasUntouched();
    expect(await ns.data('Secret', 'db')).toEqual(values);
    expect(ownersOf(await ns.get('Secret', 'db'))).toEqual([[EsoSecret.apiVersion, true]]);
  });
}
