import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { jsonLines } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { startPostgres } from '../../support/postgres.ts';
import { callServer } from './stores.ts';

const dataFrom = [{ sourceRef: { generatorRef: { kind: 'VaultDynamicSecret', name: 'db' } } }];

export default function leases(fleet, relays) {
  const call = (...request) => callServer(fleet.stack.servers.vault, ...request);
  const usersOf = (role) =>
    postgres.query(`select rolname from pg_roles where rolname like 'v-%-${role}-%'`);
  const expectUsers = (role, users) =>
    eventually(async () => expect(await usersOf(role)).toEqual(users));
  const loginsLeft = async () => {
    const { keys } = (await call('GET', 'auth/token/accessors?list=true')).data;
    const lookUp = (accessor) => call('PUT', 'auth/token/lookup-accessor', { accessor });
    const tokens = await Promise.all(keys.map((each) => lookUp(each).catch(() => undefined)));
    return tokens.filter((token) => token?.data.path === 'auth/leases/login');
  };
  let postgres, secretId;

  beforeAll(async () => {
    postgres = await startPostgres();
    await call('PUT', 'sys/mounts/database', { type: 'database' });
    await call('PUT', 'database/config/main', {
      plugin_name: 'postgresql-database-plugin',
      allowed_roles: '*',
      connection_url: `postgresql://{{username}}:{{password}}@127.0.0.1:${postgres.port}/postgres?sslmode=disable`,
      ...postgres.admin,
    });
    const policy = `
      path "database/creds/*" { capabilities = ["read"] }
      path "auth/token/create" { capabilities = ["update"] }`;
    await call('PUT', 'sys/policy/leases', { policy });
    await call('PUT', 'sys/auth/leases', { type: 'approle' });
    await call('PUT', 'auth/leases/role/app', { token_policies: ['leases'], role_id: 'app' });
    secretId = (await call('PUT', 'auth/leases/role/app/secret-id')).data.secret_id;
  }, 600_000);

  afterAll(() => postgres?.stop());

  const generate = (ns, spec, auth) =>
    ns.apply('VaultDynamicSecret', 'db', {
      spec: {
        provider: {
          server: relays.vault.url,
          auth: auth ?? {
            appRole: { path: 'leases', roleId: 'app', secretRef: { name: 'login', key: 'id' } },
          },
        },
        ...spec,
      },
    });

  /** A namespace whose Secret `db` has a user of a new role. */
  async function leasing(role, { ttls = { default_ttl: '1h' }, spec, generator, token } = {}) {
    await call('PUT', `database/roles/${role}`, {
      db_name: 'main',
      creation_statements: `CREATE ROLE "{{name}}" LOGIN PASSWORD '{{password}}' VALID UNTIL '{{expiration}}'`,
      ...ttls,
    });
    const [ns] = await fleet.namespaces();
    await ns.apply('Secret', 'login', { stringData: { id: secretId, token } });
    const auth = token && { tokenSecretRef: { name: 'login' } };
    await generate(ns, { path: `database/creds/${role}`, ...generator }, auth);
    await ns.apply('ExternalSecret', 'db', { spec: { dataFrom, ...spec } });
    await ns.expectReady('ExternalSecret', 'db');
    return ns;
  }

  const forceSync = (ns) =>
    ns.edit('ExternalSecret', 'db', {
      metadata: { annotations: { 'force-sync': crypto.randomUUID() } },
    });

  async function expectReplaced(ns, cause) {
    const { username } = await ns.data('Secret', 'db');
    await cause?.();
    await eventually(async () =>
      expect((await ns.data('Secret', 'db')).username).not.toBe(username),
    );
  }

  test('lets a client log in across five replacements and a killed function, and leaves no user', async () => {
    // With this interval nothing else would ever be refreshed.
    const spec = { refreshInterval: '0' };
    const ns = await leasing('brief', { ttls: { default_ttl: '20s', max_ttl: '26s' }, spec });
    const [used, failures, client] = [new Map(), [], new AbortController()];
    const following = (async () => {
      while (!client.signal.aborted) {
        const login = await ns.data('Secret', 'db');
        await postgres.query('select 1', login).catch(({ stderr }) => failures.push(stderr));
        used.set(login.username, login.password);
        await setTimeout(100);
      }
    })();
    const replaced = async (cause) => {
      await expectReplaced(ns, cause);
      const { username } = await ns.data('Secret', 'db');
      await eventually(() => expect(used.has(username)).toBe(true));
    };
    // In place of the two minutes after which the queue gives a dead function's messages to another.
    const redeliverAfter = (seconds) =>
      fleet.sqs.setQueueAttributes({
        QueueUrl: ns.cluster.queue.url,
        Attributes: { VisibilityTimeout: String(seconds) },
      });
    let orphan;
    try {
      await replaced();
      await replaced(() => forceSync(ns));
      await redeliverAfter(2);
      await replaced(() => generate(ns, { path: '/database/creds/brief' }));
      relays.vault.intercept = ({ url, body }) => {
        if (orphan || !url.includes('/creds/')) return false;
        orphan = JSON.parse(body).data.username;
        return fleet.stack.functions.reconcile.kill();
      };
      await replaced(() => forceSync(ns));
      await redeliverAfter(120);
      await eventually(async () => expect(await usersOf('brief')).not.toContain(orphan), 10_000);
      await replaced(() => generate(ns, { path: 'database/creds/brief' }));
    } finally {
      client.abort();
      await Promise.all([following, redeliverAfter(120)]);
    }
    expect(orphan).toMatch(/^v-/);
    expect(failures).toEqual([]);
    expect(used.size).toBeGreaterThanOrEqual(6);

    const [state] = (await ns.get('GeneratorState')).items;
    const kept = JSON.parse((await ns.data('Secret', state.metadata.name)).credentials);
    const { login, secret } = JSON.parse(kept.at(-1).lease);
    const shown = JSON.stringify([
      ...[state, await ns.get('ExternalSecret', 'db'), await ns.get('Event')],
      ...[await fleet.ledgerRows(), fleet.calls],
      readFileSync(fleet.stack.workspace.logOf('reconcile'), 'utf8'),
    ]);
    for (const hidden of [...used.values(), login.token, secret.id])
      expect(shown).not.toContain(hidden);

    await ns.delete('ExternalSecret', 'db');
    await ns.expectGone('GeneratorState', state.metadata.name);
    await ns.expectGone('Secret', state.metadata.name);
    await expectUsers('brief', []);
    expect(await loginsLeft()).toEqual([]);
    const audited = jsonLines(fleet.stack.workspace.logOf('reconcile'))
      .filter(
        ({ object, target }) => object?.includes(`/${ns.name}/`) && /^Credential /.test(target),
      )
      .map(({ action }) => action);
    expect(new Set(audited)).toEqual(new Set(['Issued', 'Renewed', 'Revoked']));
  });

  test('is renewed with its token, and the Secret does not change', async () => {
    await call('PUT', 'auth/leases/role/app', { token_ttl: '15s' });
    const ns = await leasing('renewed').finally(() =>
      call('PUT', 'auth/leases/role/app', { token_ttl: '0' }),
    );
    const expiry = async () =>
      Date.parse((await ns.get('ExternalSecret', 'db')).status.credentials[0].expiresAt);
    const [first, secret] = [await expiry(), await ns.get('Secret', 'db')];
    expect(first - Date.now()).toBeLessThan(15_000);
    await eventually(async () => expect(await expiry()).toBeGreaterThan(first + 5000));
    expect(await ns.get('Secret', 'db')).toEqual(secret);
    const [{ data }] = await loginsLeft();
    expect(Date.parse(data.expire_time)).toBeGreaterThan(first + 5000);
    const { keys } = (await call('GET', 'sys/leases/lookup/database/creds/renewed?list=true')).data;
    const lease_id = `database/creds/renewed/${keys[0]}`;
    expect((await call('PUT', 'sys/leases/lookup', { lease_id })).data.last_renewal).not.toBeNull();
    await ns.delete('ExternalSecret', 'db');
    await expectUsers('renewed', []);
  });

  test('outlasts a bad edit and its successor, and is revoked though all is deleted at once', async () => {
    const ns = await leasing('edited');
    const first = await ns.data('Secret', 'db');
    await generate(ns, { path: 'secret/data/denied' });
    await ns.expectFailure('ExternalSecret', 'db', 'AccessDenied');
    await generate(ns, { path: 'database/creds/edited' });
    await ns.expectReady('ExternalSecret', 'db');
    expect(await ns.data('Secret', 'db')).toEqual(first);
    const heldId = async () => (await ns.get('ExternalSecret', 'db')).status.credentials[0].id;
    const firstId = await heldId();
    const [{ metadata }] = (await ns.get('GeneratorState')).items;
    await expectReplaced(ns, () => forceSync(ns));
    // The target changes first, then the status, and a second later the state.
    await eventually(async () => expect(await heldId()).not.toBe(firstId));
    const state = await eventually(async () => {
      const live = await ns.get('GeneratorState', metadata.name);
      expect(live.spec.inUse).toEqual([await heldId()]);
      return live;
    });
    await fleet.digested(state);
    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');
    expect(await postgres.query('select 1', first)).toEqual(['1']);

    await expectReplaced(ns, () => ns.delete('Secret', metadata.name));
    await expectUsers('edited', [(await ns.data('Secret', 'db')).username]);

    // In the order that is worst, of those in which a namespace's objects can go.
    for (const kind of ['Secret', 'VaultDynamicSecret', 'ExternalSecret']) await ns.delete(kind);
    await expectUsers('edited', []);
    await eventually(async () => expect((await ns.get('Secret')).items).toEqual([]));
    expect(await loginsLeft()).toEqual([]);
  });

  test("follows a tenant's own token, never takes that with it, and says why it cannot be revoked", async () => {
    const newToken = async () =>
      (await call('PUT', 'auth/token/create', { policies: ['leases', 'revoker'] })).auth
        .client_token;
    const [old, token] = [await newToken(), await newToken()];
    const ns = await leasing('given', { token: old });
    await expectReplaced(ns, () => ns.apply('Secret', 'login', { stringData: { token } }));
    await call('PUT', 'auth/token/revoke', { token: old });
    const [{ metadata }] = (await ns.get('GeneratorState')).items;
    await ns.delete('ExternalSecret', 'db');
    await eventually(async () => {
      const { conditions } = (await ns.get('GeneratorState', metadata.name)).status;
      expect(JSON.stringify(conditions)).toContain('sys/leases/revoke');
    });
    const policy = 'path "sys/leases/revoke" { capabilities = ["update"] }';
    // A user that owns a table cannot be dropped.
    const { username } = JSON.parse((await ns.data('Secret', metadata.name)).credentials).findLast(
      ({ data }) => data,
    ).data;
    await postgres.query(`create table kept (); alter table kept owner to "${atob(username)}"`);
    await call('PUT', 'sys/policy/revoker', { policy });
    await eventually(async () => {
      const { conditions } = (await ns.get('GeneratorState', metadata.name)).status;
      expect(JSON.stringify(conditions)).toContain('HTTP 400');
    });
    await postgres.query('drop table kept');
    await ns.expectGone('GeneratorState', metadata.name);
    expect(await usersOf('given')).toEqual([]);
    expect((await call('PUT', 'auth/token/lookup', { token })).data.ttl).toBeGreaterThan(0);
  });

  test('can be a token, which resultType Auth gives', async () => {
    const generator = {
      ...{ path: 'auth/token/create', method: 'POST', resultType: 'Auth' },
      parameters: { ttl: '1h', policies: ['default'] },
    };
    const ns = await leasing('unused', { generator });
    const { client_token: token, ...rest } = await ns.data('Secret', 'db');
    expect(rest).toMatchObject({ lease_duration: '3600', policies: '["default"]' });
    const lookUp = () => call('PUT', 'auth/token/lookup', { token });
    await lookUp();
    await ns.delete('ExternalSecret', 'db');
    await eventually(() => expect(lookUp()).rejects.toThrow(/bad token/));
  });
}
