import { afterEach, expect, test } from '@jest/globals';
import { callServer } from '../backends/stores.ts';
import { accessTo } from '../../contract/stores/access.ts';
import { administer } from '../../contract/stores/gcpsm-admin.ts';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { commandsOf, configure, emptyLedger, mark, stageOf } from './commands.ts';

const [good, bad, fixed] = ['good', 'bad', 'fixed'].map((name) => `${mark}-${name}`);

export default function staging(fleet) {
  const { view, operate } = commandsOf(fleet);
  let undo;
  afterEach(() => undo?.());
  const delayWest = async (propagationDelay) =>
    (undo = await configure(fleet, 'west', { propagationDelay }));
  async function delayedReader() {
    await delayWest(1800);
    const [, west] = await fleet.tenants();
    const key = `teams/${west.name}/db`;
    await fleet.put(key, good);
    await west.externalSecret('db', key);
    await west.expectReady('ExternalSecret', 'db');
    return { west, key };
  }
  const states = ({ readers }) =>
    readers.map((each) => [each.cluster, each.name, each.version, each.state]);

  test('in Google, whose numbers start again, is held though its secret is made anew, and traced across clusters', async () => {
    const google = administer(fleet.stack.servers.clouds.google);
    const { provider, objects } = accessTo('gcpsm', google);
    const tenants = await fleet.namespaces();
    const [east, west] = tenants;
    const read = (ns, name) => ns.externalSecret(name, 'staged', { backendRef: { name: 'store' } });
    const traced = async () => states(await view('trace staged --json'));
    await google.put('staged', good);
    for (const ns of tenants) {
      await ns.apply('Secret', 'login', objects[0]);
      await ns.apply('ExternalBackend', 'store', { spec: { provider } });
    }
    await read(east, 'db');
    await east.expectReady('ExternalSecret', 'db');
    await operate('hold staged');
    await google.put('staged', bad);
    await east.expectReady('ExternalSecret', 'db', { message: expect.stringContaining('2 waits') });
    // This cluster has only what the command has learnt in the other.
    await read(west, 'db');
    await east.delete('Secret', 'db');
    for (const ns of tenants) await ns.expectData('Secret', 'db', { value: good });
    await west.expectReady('ExternalSecret', 'db', { reason: 'Held' });
    expect(await traced()).toEqual(['east', 'west'].map((name) => [name, 'db', '1', 'Held']));

    await google.remove('staged');
    await google.put('staged', fixed);
    for (const ns of tenants) {
      await ns.expectReady('ExternalSecret', 'db', { message: expect.stringContaining('1 waits') });
      expect(await ns.data('Secret', 'db')).toEqual({ value: good });
    }
    await operate('unhold staged');
    for (const ns of tenants) await ns.expectData('Secret', 'db', { value: fixed });
    await eventually(async () =>
      expect(await traced()).toEqual(['east', 'west'].map((name) => [name, 'db', '1', 'Current'])),
    );
  });

  test('reaches east at once, is kept from west by a hold whatever is lost, and is pushed once fixed', async () => {
    await delayWest(1800);
    const [east, west] = await fleet.tenants();
    const key = `teams/${east.name}/db`;
    const traced = async () => states(await view(`trace ${key} --json`));
    const first = (await fleet.put(key, good)).VersionId;
    for (const ns of [east, west]) await ns.externalSecret('db', key);
    for (const ns of [east, west]) await ns.expectReady('ExternalSecret', 'db');
    expect(await traced()).toEqual([
      ['east', 'db', first, 'Current'],
      ['west', 'db', first, 'Current'],
    ]);

    const second = (await fleet.put(key, bad)).VersionId;
    await east.expectData('Secret', 'db', { value: bad });
    await west.expectReady('ExternalSecret', 'db', { status: 'True', reason: 'Delayed' });
    await west.externalSecret('new', key);
    await west.expectData('Secret', 'new', { value: good });
    await fleet.expectQuiet(west, 'ExternalSecret', 'db');
    expect(await traced()).toEqual([
      ['east', 'db', second, 'Current'],
      ['west', 'db', first, 'Delayed'],
      ['west', 'new', first, 'Delayed'],
    ]);

    const held = await operate(['hold', key, '--reason', 'it breaks logins', '--json']);
    expect(held.holds).toMatchObject([
      { cluster: 'east', kept: [{ version: second }] },
      { cluster: 'west', kept: [{ version: first }], by: expect.stringMatching(/^arn:/) },
    ]);
    // From here on, only the hold keeps it back.
    await undo();
    const message = expect.stringMatching(/is held by arn:.*it breaks logins/);
    await west.expectReady('ExternalSecret', 'db', { status: 'True', reason: 'Held', message });
    await emptyLedger(fleet);
    await west.delete('Secret', 'db');
    await west.externalSecret('newer', key);
    for (const name of ['db', 'newer']) await west.expectData('Secret', name, { value: good });
    expect((await view('status')).stdout).toContain(`west: ${key} is held by`);

    await delayWest(1800);
    const third = (await fleet.put(key, fixed)).VersionId;
    await east.expectReady('ExternalSecret', 'db', {
      message: expect.stringContaining(`${third} waits`),
    });
    const waiting = await view(`trace ${key} --json`);
    expect(waiting.readers.map(({ version, state, latest }) => [version, state, latest])).toEqual([
      [second, 'Held', third],
      ...Array(3).fill([first, 'Held', third]),
    ]);
    // It throws if no reconcile has answered within that second.
    expect(await eventually(() => operate(`trace ${key} --wait --timeout 1s`))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(
        '0 of 4 have the latest version. Waiting for east (Held), west (Held)',
      ),
    });

    const pushed = await operate(`push ${key} --json`);
    expect(pushed.status).toBe(0);
    expect(states(pushed).map((each) => each.slice(2))).toEqual(Array(4).fill([third, 'Current']));
    for (const ns of [east, west]) expect(await ns.data('Secret', 'db')).toEqual({ value: fixed });

    await fleet.put(key, `${mark}-next`);
    await west.expectReady('ExternalSecret', 'db', { reason: 'Delayed' });
    expect(await west.data('Secret', 'db')).toEqual({ value: fixed });
  });

  test('arrives by itself after the delay, which trace --wait follows and the audit record counts', async () => {
    await delayWest(3);
    const [east, west] = await fleet.tenants('ParameterStore');
    const key = `/teams/${east.name}/db`;
    await fleet.put(key, good);
    for (const ns of [east, west]) await ns.externalSecret('db', key);
    for (const ns of [east, west]) await ns.expectReady('ExternalSecret', 'db');

    await fleet.put(key, fixed);
    const traced = await operate(`trace secret/db -n ${east.name} --wait --json`);
    expect([traced.status, ...states(traced)]).toEqual([
      0,
      ['east', 'db', '2', 'Current'],
      ['west', 'db', '2', 'Current'],
    ]);
    const { stdout } = await view(`logs xs/db -n ${west.name} --cluster west --audit --json`);
    const records = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const source = `ParameterStore/123456789012/us-east-1/${key}`;
    const common = {
      cluster: 'west',
      object: `ExternalSecret.outrigger.dev/${west.name}/db`,
      target: `Secret ${west.name}/db`,
    };
    expect(records).toMatchObject([
      { ...common, action: 'Created', sources: [{ source, to: '1' }], cause: ['object'] },
      {
        ...common,
        action: 'Updated',
        sources: [{ source, from: '1', to: '2' }],
        cause: expect.any(Array),
      },
    ]);
    expect(records[1].msSinceChange).toBeGreaterThanOrEqual(3000);
  });

  test('is held in one cluster and in one backend alone, until unhold', async () => {
    const [east, west] = await fleet.tenants();
    const key = `teams/${east.name}/db`;
    await Promise.all([
      fleet.put(key, good),
      fleet.put(`/${key}`, good),
      west.backend('ParameterStore', 'ssm'),
    ]);
    for (const ns of [east, west]) await ns.externalSecret('db', key);
    await west.externalSecret('other', key, { backendRef: { name: 'ssm' } });
    for (const name of ['db', 'other']) await west.expectReady('ExternalSecret', name);
    expect(
      await commandsOf(fleet, { spawned: true }).operate(`hold ${key} --cluster west`),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(
        'is read from SecretsManager and ParameterStore. Give --backend',
      ),
    });

    expect((await operate(`hold ${key} --context west --backend secretsmanager`)).status).toBe(0);
    await Promise.all([fleet.put(key, fixed), fleet.put(`/${key}`, fixed)]);
    await east.expectData('Secret', 'db', { value: fixed });
    await west.expectData('Secret', 'other', { value: fixed });
    await west.expectReady('ExternalSecret', 'db', { message: expect.stringContaining('waits') });
    expect(await west.data('Secret', 'db')).toEqual({ value: good });

    expect((await operate(`unhold ${key}`)).stdout).toBe(`${key} is no longer held in west\n`);
    await west.expectData('Secret', 'db', { value: fixed });
  });

  test('is let go by another name than it was held by', async () => {
    const [, west] = await fleet.tenants();
    const prefix = `teams/${west.name}/`;
    const aws = { service: 'SecretsManager', region: 'us-east-1', prefix };
    await west.apply('ExternalBackend', 'short', { spec: { provider: { aws } } });
    const { ARN } = await fleet.put(`${prefix}spelt`, good);
    await west.externalSecret('short', 'spelt', { backendRef: { name: 'short' } });
    await west.externalSecret('long', ARN);
    const names = ['short', 'long'];
    for (const name of names) await west.expectReady('ExternalSecret', name);

    for (const spelling of ['spelt', ARN]) await operate(`hold ${spelling}`);
    await fleet.put(`${prefix}spelt`, fixed);
    const message = expect.stringContaining('waits');
    for (const name of names) await west.expectReady('ExternalSecret', name, { message });

    expect((await operate(`unhold ${prefix}spelt`)).status).toBe(0);
    for (const name of names) await west.expectData('Secret', name, { value: fixed });

    await operate(`hold ${prefix}spelt`);
    expect((await operate('unhold spelt')).stdout).toContain(`${prefix}spelt is no longer held`);
  });

  test('back to a version that was pushed long ago waits as any other', async () => {
    const { west, key } = await delayedReader();
    const push = async (value) => {
      const { VersionId } = await fleet.put(key, value);
      expect((await operate(`push ${key}`)).status).toBe(0);
      return VersionId;
    };
    const [older, newer] = [await push(bad), await push(fixed)];
    // A reconcile that is under way has read the pushes as they are now.
    await fleet.stack.idle();
    const time = new Date(Date.now() - 3_601_000).toISOString();
    await fleet.editRegistry('west', ({ orders }) => ({
      orders: { ...orders, pushes: orders.pushes.map((each) => ({ ...each, time })) },
    }));

    await fleet.secrets.updateSecretVersionStage({
      ...{ SecretId: key, VersionStage: 'AWSCURRENT' },
      ...{ MoveToVersionId: older, RemoveFromVersionId: newer },
    });
    const message = expect.stringContaining(older);
    await west.expectReady('ExternalSecret', 'db', { reason: 'Delayed', message });
    expect(await west.data('Secret', 'db')).toEqual({ value: fixed });
  });

  test('that comes late in a long hold still waits for the whole delay', async () => {
    const { west, key } = await delayedReader();
    await operate(`hold ${key}`);
    const waitsFor = ({ VersionId }, reason) =>
      west.expectReady('ExternalSecret', 'db', {
        reason,
        message: expect.stringContaining(VersionId),
      });
    await waitsFor(await fleet.put(key, bad), 'Held');
    await fleet.stack.idle();
    const longAgo = Date.now() - 7_200_000;
    await fleet.dynamo.put({
      TableName: 'outrigger-state',
      Item: { ...(await stageOf(fleet, 'west', key)), seenAt: longAgo, behindSince: longAgo },
    });
    const last = await fleet.put(key, fixed);
    await waitsFor(last, 'Held');
    await operate(`unhold ${key}`);
    await waitsFor(last, 'Delayed');
  });

  test('that is a deletion stays out of a search by tags, even one that starts afresh', async () => {
    await delayWest(1800);
    const [, west] = await fleet.tenants();
    const path = `teams/${west.name}/`;
    const Tags = [{ Key: 'team', Value: 'shop' }];
    await fleet.secrets.createSecret({ Name: `${path}db`, SecretString: good, Tags });
    await west.apply('ExternalSecret', 'db', {
      spec: {
        backendRef: { name: 'aws' },
        target: { deletionPolicy: 'Delete' },
        dataFrom: [{ find: { path, tags: { team: 'shop' } } }],
      },
    });
    await west.expectReady('ExternalSecret', 'db');
    await fleet.secrets.deleteSecret({ SecretId: `${path}db`, ForceDeleteWithoutRecovery: true });
    await west.expectReady('ExternalSecret', 'db', { reason: 'Delayed' });
    await west.edit('ExternalSecret', 'db', { metadata: { annotations: { 'force-sync': '1' } } });
    await west.expectFailure('ExternalSecret', 'db', 'VersionUnavailable');
    expect(Object.values(await west.data('Secret', 'db'))).toEqual([good]);
  });

  const vault = (path, version) => (servers) => ({
    vault: {
      server: servers.vault.url,
      path,
      version,
      auth: { tokenSecretRef: { name: 'token' } },
    },
  });
  test.each([
    [
      'Parameter Store',
      true,
      () => ({ aws: { service: 'ParameterStore', region: 'us-east-1' } }),
      (_, key, value) => fleet.put(`/${key}`, JSON.stringify({ value })),
    ],
    [
      'Vault',
      true,
      vault('secret', 'v2'),
      (servers, key, value) =>
        callServer(servers.vault, 'PUT', `secret/data/${key}`, { data: { value } }),
    ],
    [
      "Vault's KV v1",
      false,
      vault('old', 'v1'),
      (servers, key, value) => callServer(servers.vault, 'PUT', `old/${key}`, { value }),
    ],
    [
      'Consul',
      false,
      (servers) => ({ consul: { server: servers.consul.url } }),
      (servers, key, value) => callServer(servers.consul, 'PUT', `kv/${key}`, { value }),
    ],
  ])(
    'in %s leaves the target as it is, and a repair has the old version: %s',
    async (_, isRepaired, provider, put) => {
      await delayWest(1800);
      const { servers } = fleet.stack;
      const [, west] = await fleet.namespaces();
      const key = `teams/${west.name}/db`;
      await west.apply('Secret', 'token', { stringData: { token: servers.vault.token } });
      await west.apply('ExternalBackend', 'aws', { spec: { provider: provider(servers) } });
      await put(servers, key, good);
      await west.externalSecret('db', { key, property: 'value' });
      await west.expectReady('ExternalSecret', 'db');

      await put(servers, key, bad);
      await fleet.resync(west, 'ExternalSecret', 'db');
      const delayed = await west.expectReady('ExternalSecret', 'db', {
        status: 'True',
        reason: 'Delayed',
      });
      expect(readyOf(delayed).message).toMatch(/keeps what it has.*propagationDelay, until 20/);
      expect(JSON.stringify(delayed)).not.toContain(mark);
      expect(await west.data('Secret', 'db')).toEqual({ value: good });

      await west.delete('Secret', 'db');
      if (isRepaired) return west.expectData('Secret', 'db', { value: good });
      await west.expectFailure('ExternalSecret', 'db', 'VersionUnavailable');
      expect(await west.get('Secret', 'db')).toBeUndefined();
      expect((await operate(`push ${key} --cluster west`)).status).toBe(0);
      expect(await west.data('Secret', 'db')).toEqual({ value: bad });
    },
  );
}
