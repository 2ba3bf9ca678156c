import { readFile, writeFile } from 'node:fs/promises';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { afterEach, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { fleetWideOverrides } from '../../../src/extensions/rollout-policy/overrides.ts';
import { callServer } from '../backends/stores.ts';
import { commandsOf, configure, mark } from './commands.ts';

const [old, good, bad, fixed] = ['old', 'good', 'bad', 'fixed'].map((name) => `${mark}-${name}`);

export default function rollback(fleet) {
  const { view, operate } = commandsOf(fleet);
  let undo;
  afterEach(() => undo?.());
  const overrides = async () =>
    (await fleet.dynamo.scan({ TableName: 'outrigger-registry' })).Items.filter(
      ({ pk }) => pk === 'cluster',
    ).map(({ orders }) => ({ holds: [], pushes: [], ...orders }));
  const valuesIn = (tenants, name = 'db') =>
    Promise.all(tenants.map(async (ns) => (await ns.data('Secret', name)).value));

  test('brings every reader back and holds it there, until the store has a newer version, all on record', async () => {
    const tenants = await fleet.tenants();
    const [east, west] = tenants;
    const key = `teams/${east.name}/db`;
    const put = async (value) => (await fleet.put(key, value)).VersionId;
    const first = await put(good);
    for (const ns of tenants) await ns.externalSecret('db', key);
    for (const ns of tenants) await ns.expectReady('ExternalSecret', 'db');
    const second = await put(bad);
    for (const ns of tenants) await ns.expectData('Secret', 'db', { value: bad });

    const before = await overrides();
    const { stdout } = await operate(`rollback ${key} --dry-run --to ${first.slice(0, 8)}`);
    expect(stdout).toContain(`back from version ${second} to ${first}, and hold it in east, west`);
    expect(stdout).toContain(`west: ExternalSecret ${west.name}/db would move from ${second}`);
    await expect(operate(`rollback ${key} --to typo`)).rejects.toThrow('has no version typo');
    await expect(operate(`rollback ${key} --to ${second}`)).rejects.toThrow('is the latest');
    for (const verb of ['rollback', 'hold'])
      await expect(operate(`${verb} ${east.name}/db`)).rejects.toThrow(`Did you mean ${key}?`);
    expect([await overrides(), await valuesIn(tenants)]).toEqual([before, [bad, bad]]);

    const rolled = await operate(['rollback', key, '--reason', 'no logins', '--json']);
    expect(rolled).toMatchObject({
      status: 0,
      rollbacks: [{ rejected: { version: second }, to: { version: first } }],
      readers: Array(2).fill({ version: first, state: 'Held' }),
    });
    expect(await valuesIn(tenants)).toEqual([good, good]);
    expect((await fleet.secrets.getSecretValue({ SecretId: key })).VersionId).toBe(second);

    expect((await operate(`hold ${key}`)).stdout).toContain('stays rolled back');
    await west.externalSecret('new', key);
    await west.expectData('Secret', 'new', { value: good });
    expect((await view('status')).stdout).toContain(`${key} is rolled back to ${first} and held`);
    const inherited = fleetWideOverrides(await overrides()).holds;
    expect(inherited.filter(({ source }) => source === key)).toMatchObject([
      { kept: [{ version: first }], rejected: [{ version: second }] },
    ]);
    for (const verb of ['push', 'unhold'])
      await expect(operate(`${verb} ${key}`)).rejects.toThrow(
        /rolled back by .*no logins.*--force/,
      );
    await expect(operate(`unhold ${east.name}/db --force`)).rejects.toThrow('is not held');

    expect((await operate(`push ${key} --cluster east --force`)).status).toBe(0);
    expect(await valuesIn(tenants)).toEqual([bad, good]);
    expect((await operate(`rollback ${key}`)).status).toBe(0);
    expect(await valuesIn(tenants)).toEqual([good, good]);

    undo = await configure(fleet, 'west', { propagationDelay: 1800 });
    const third = await put(fixed);
    expect((await operate(`unhold ${key} --cluster east`)).status).toBe(0);
    await east.expectData('Secret', 'db', { value: fixed });
    expect((await operate(`push ${key} --reason urgent`)).status).toBe(0);
    await fleet.stack.idle();

    const { versions } = await view(`history ${key} --json`);
    expect(versions.map(({ version, clusters }) => [version, clusters])).toEqual([
      [third, ['east', 'west']],
      [second, []],
      [first, []],
    ]);
    const by = expect.stringMatching(/^arn:/);
    const byPeople = versions.map(({ events }) =>
      events
        .filter((each) => each.by)
        .sort((a, b) => (a.time + a.clusters).localeCompare(b.time + b.clusters)),
    );
    expect(byPeople).toMatchObject([
      [
        { action: 'Pushed', clusters: ['east'], skipped: [], by, reason: 'urgent' },
        { action: 'Pushed', clusters: ['west'], skipped: ['rollback', 'delay'], by },
      ],
      [
        { action: 'RolledBack', clusters: ['east', 'west'], reason: 'no logins' },
        { action: 'Pushed', clusters: ['east'], isForced: true },
        { action: 'RolledBack', to: { version: first } },
      ],
      [{ action: 'Held' }, { action: 'Unheld', clusters: ['east'] }],
    ]);

    for (const [ns, name] of [...tenants.map((each) => [each, 'db']), [west, 'new']])
      await ns.delete('ExternalSecret', name);
    await expect(view(`history ${key}`)).rejects.toThrow('give its location');
    expect((await view(`history ${versions[0].location}`)).stdout).toMatch(
      /Pushed +west +arn:\S+ +Skipped: rollback, delay. Reason: urgent/,
    );
  });

  test('goes by the store where nothing has moved, once however often it is run, with a label on the bad version and a cluster out of reach', async () => {
    const tenants = await fleet.tenants('ParameterStore');
    const [east, west] = tenants;
    const key = `/teams/${east.name}/db`;
    for (const value of [old, good, bad]) await fleet.put(key, value);
    for (const [ParameterVersion, label] of [
      [1, 'legacy'],
      [3, 'live'],
    ])
      await fleet.parameters.labelParameterVersion({
        Name: key,
        ParameterVersion,
        Labels: [label],
      });
    await west.externalSecret('db', key);
    await east.externalSecret('db', key);
    await east.externalSecret('once', key, { refreshPolicy: 'CreatedOnce' });
    for (const version of ['legacy', 'live']) await east.externalSecret(version, { key, version });
    const names = ['db', 'live', 'legacy', 'once'];
    for (const name of names) await east.expectReady('ExternalSecret', name);
    await west.expectReady('ExternalSecret', 'db');
    expect((await view(`history ${key} --json`)).versions[0]).toMatchObject({
      ...{ version: '3', clusters: ['east', 'west'] },
      events: Array(2).fill({ action: 'Arrived' }),
    });

    const onlyEast = { KUBECONFIG: await kubeconfigWithout('west') };
    expect(await operate(`rollback ${key} --json`, onlyEast)).toMatchObject({
      status: 3,
      missing: [{ cluster: 'west' }],
    });
    await west.expectData('Secret', 'db', { value: good });
    const { status, stderr } = await operate(`rollback ${key}`);
    expect([status, stderr.match(/\w+(?= may still hold)/g).sort()]).toEqual([
      1,
      ['legacy', 'once'],
    ]);
    const values = await Promise.all(names.map((name) => valuesIn([east], name)));
    expect(values.flat()).toEqual([good, good, old, bad]);
    await east.expectReady('ExternalSecret', 'legacy', {
      message: expect.not.stringContaining('rolled back'),
    });
    await operate(`unhold ${key} --force`);
    await west.expectData('Secret', 'db', { value: bad });
  });

  test('takes each store of a source to a version of its own, or none if one has none', async () => {
    const region = 'us-west-2';
    const accounts = ['123456789012'];
    undo = await fleet.grant({ accounts, regions: [region], secretsManager: ['teams/*'] });
    const away = new SecretsManager({ ...fleet.stack.aws, region });
    const east = await fleet.tenant();
    const key = `teams/${east.name}/db`;
    const aws = { service: 'SecretsManager', region };
    await east.apply('ExternalBackend', 'away', { spec: { provider: { aws } } });
    for (const value of [good, bad]) await fleet.put(key, value);
    await away.createSecret({ Name: key, SecretString: old });
    await east.externalSecret('db', key);
    await east.externalSecret('away', key, { backendRef: { name: 'away' } });
    for (const name of ['db', 'away']) await east.expectReady('ExternalSecret', name);
    const values = async () => [await valuesIn([east]), await valuesIn([east], 'away')].flat();

    await expect(operate(`rollback ${key}`)).rejects.toThrow(/keeps no old version .*us-west-2/);
    expect(await values()).toEqual([bad, old]);
    await away.putSecretValue({ SecretId: key, SecretString: bad });
    await operate(`reconcile xs/away -n ${east.name} --cluster east`);
    expect((await operate(`rollback ${key}`)).status).toBe(0);
    expect(await values()).toEqual([good, old]);
    await operate(`unhold ${key} --force`);
    for (const name of ['db', 'away']) await east.delete('ExternalSecret', name);
  });

  async function kubeconfigWithout(name) {
    const config = parse(await readFile(fleet.stack.env.KUBECONFIG, 'utf8'));
    const contexts = config.contexts.filter((each) => each.name !== name);
    const file = `${fleet.stack.env.KUBECONFIG}-without-${name}`;
    await writeFile(file, JSON.stringify({ ...config, contexts }));
    return file;
  }

  test('is refused by name where the store keeps no old version', async () => {
    const { consul } = fleet.stack.servers;
    const [, west] = await fleet.namespaces();
    const key = `teams/${west.name}/db`;
    const provider = { consul: { server: consul.url } };
    await west.apply('ExternalBackend', 'aws', { spec: { provider } });
    for (const value of [good, bad]) await callServer(consul, 'PUT', `kv/${key}`, { value });
    await west.externalSecret('db', { key, property: 'value' });
    await west.expectReady('ExternalSecret', 'db');
    const before = await overrides();
    await expect(operate(`rollback ${key}`)).rejects.toThrow(
      `Consul keeps no old version of ${key}`,
    );
    expect(await overrides()).toEqual(before);
  });
}
