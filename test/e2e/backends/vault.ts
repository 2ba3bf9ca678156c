import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { Relay } from '../../support/relay.ts';
import { callServer } from './stores.ts';

const tokenAuth = { tokenSecretRef: { name: 'tokens', key: 'vault' } };

export default function vault(fleet, relays, tenantOf) {
  const call = (...request) => callServer(fleet.stack.servers.vault, ...request);
  const put = (key, value) => call('PUT', `secret/data/${key}`, { data: { value } });
  const logins = (mount) =>
    relays.vault.calls.filter(({ url }) => url === `/v1/auth/${mount}/login`).length;
  const sync = (ns, remoteRef, spec) =>
    ns.externalSecret(
      'db',
      { property: 'value', ...remoteRef },
      { backendRef: { name: 'store' }, refreshInterval: '1s', ...spec },
    );
  const tenant = (more) =>
    tenantOf({ vault: { server: relays.vault.url, path: 'secret', auth: tokenAuth, ...more } });

  beforeAll(() =>
    call('PUT', 'sys/policy/data-only', {
      policy: 'path "secret/data/*" { capabilities = ["read"] }',
    }),
  );

  test('by AppRole reuses a login, replaces one that is revoked, and needs no right to metadata', async () => {
    await call('PUT', 'sys/auth/robots', { type: 'approle' });
    await call('PUT', 'auth/robots/role/reader', {
      token_policies: ['data-only'],
      role_id: 'reader',
      token_no_default_policy: true,
    });
    const { secret_id } = (await call('PUT', 'auth/robots/role/reader/secret-id')).data;
    const ns = await tenant({
      auth: {
        appRole: { path: 'robots', roleId: 'reader', secretRef: { name: 'role', key: 'id' } },
      },
    });
    await sync(ns, { key: 'approle' });
    await ns.expectFailure('ExternalSecret', 'db', 'CredentialNotFound');
    await ns.apply('Secret', 'role', { stringData: { id: `${secret_id}\n` } });
    for (const value of ['1', '2', '3']) {
      await put('approle', value);
      await ns.expectData('Secret', 'db', { value });
    }
    // Each sandbox has its own login, and there are at most four.
    expect(logins('robots')).toBeLessThanOrEqual(4);

    await call('PUT', 'sys/leases/revoke-prefix/auth/robots/login', { sync: true });
    await put('approle', '4');
    await ns.expectData('Secret', 'db', { value: '4' });
    expect((await ns.events('db')).map(({ reason }) => reason)).not.toContain('AccessDenied');
  });

  test("by Kubernetes logs in as each reader's own ServiceAccount", async () => {
    const { server, ca, token } = fleet.cluster('east').logins.admin;
    const [known, stranger] = [await tenant(), await tenant()];
    await call('PUT', 'sys/auth/kubernetes', { type: 'kubernetes' });
    await call('PUT', 'auth/kubernetes/config', {
      kubernetes_host: server,
      kubernetes_ca_cert: ca.toString(),
      token_reviewer_jwt: token,
      disable_local_ca_jwt: true,
    });
    await call('PUT', 'auth/kubernetes/role/reader', {
      bound_service_account_names: ['app'],
      bound_service_account_namespaces: [known.name],
      audience: 'vault',
      token_policies: ['data-only'],
    });
    const auth = {
      kubernetes: { role: 'reader', serviceAccountRef: { name: 'app', audiences: ['vault'] } },
    };
    await known.apply('ClusterExternalBackend', 'vault', {
      spec: { provider: { vault: { server: relays.vault.url, auth } } },
    });
    await known.expectReady('ClusterExternalBackend', 'vault', {
      status: 'True',
      reason: 'Unverified',
    });

    await put('kubernetes', '1');
    const backendRef = { kind: 'ClusterExternalBackend', name: 'vault' };
    for (const ns of [known, stranger]) {
      await ns.apply('ServiceAccount', 'app');
      await sync(ns, { key: 'secret/data/kubernetes' }, { backendRef });
    }
    await known.expectData('Secret', 'db', { value: '1' });
    await stranger.expectFailure('ExternalSecret', 'db', 'AccessDenied');
    await put('kubernetes', '2');
    await known.expectData('Secret', 'db', { value: '2' });
    expect(await stranger.get('Secret', 'db')).toBeUndefined();
  });

  test('takes a rotated token unaided, and no token from another namespace', async () => {
    const [ns, other] = [await tenant(), await tenant()];
    await put('token', '1');
    await ns.edit('Secret', 'tokens', { stringData: { vault: 'wrong' } });
    await sync(ns, { key: 'token' }, { refreshInterval: '1h' });
    await ns.expectFailure('ExternalBackend', 'store', 'AccessDenied');
    await ns.expectFailure('ExternalSecret', 'db', 'AccessDenied');
    await ns.edit('Secret', 'tokens', { stringData: { vault: fleet.stack.servers.vault.token } });
    await ns.expectData('Secret', 'db', { value: '1' });
    await ns.expectReady('ExternalBackend', 'store');

    const auth = { tokenSecretRef: { namespace: other.name } };
    await ns.edit('ExternalBackend', 'store', { spec: { provider: { vault: { auth } } } });
    await ns.expectFailure('ExternalSecret', 'db', 'Forbidden');
  });

  test('keeps to a version, and tells a re-created secret from the old one', async () => {
    const ns = await tenant();
    await put('versions', 'first');
    await put('versions', 'second');
    await sync(ns, { key: 'versions', version: '1' });
    await ns.expectData('Secret', 'db', { value: 'first' });
    await call('DELETE', 'secret/metadata/versions');
    await put('versions', 'anew');
    await ns.expectData('Secret', 'db', { value: 'anew' });
  });

  test("gives a folder's fields the names of variables", async () => {
    const ns = await tenant();
    await call('PUT', 'secret/data/env/db', { data: { 'pass-word': 'p' } });
    const dataFrom = [{ extract: { key: 'env/', conversionStrategy: 'Env' } }];
    await sync(ns, {}, { dataFrom, data: undefined });
    await ns.expectData('Secret', 'db', { DB_PASS_WORD: 'p' });
  });

  test.each([
    ['/v1', 'Leave /v1 out'],
    ['/v1/', 'Leave /v1 out'],
    ['/ui/vault/secrets', "a page in Vault's UI"],
  ])('at an address that ends in %s does not blame the token', async (path, cause) => {
    const ns = await tenant({ server: relays.vault.url + path });
    await sync(ns, { key: 'any' });
    const failed = await ns.expectFailure('ExternalSecret', 'db', 'InvalidBackend');
    expect(readyOf(failed).message).toContain(cause);
  });

  test('tells a wrong KV version, or a `data` too many, from a missing secret', async () => {
    const ns = await tenant();
    await put('slip', '1');
    const expectTold = async (vault, key, advice) => {
      await ns.edit('ExternalBackend', 'store', { spec: { provider: { vault } } });
      await sync(ns, { key });
      const message = expect.stringContaining(advice);
      await ns.expectReady('ExternalSecret', 'db', { status: 'False', message });
    };
    await expectTold({ version: 'v2' }, 'none', 'secret/data/none. If the engine is KV v1');
    await expectTold({ version: 'v2' }, 'data/slip', 'secret/data/data/slip. Leave data out');
    await expectTold({ version: 'v1' }, 'slip', "Set the backend's version to v2");
    await expectTold({ version: 'v2', path: 'secret/dir' }, 'slip', 'its path to the mount alone');
  });

  test('that is sealed, has lost its mount or redirects deletes no target', async () => {
    const ns = await tenant();
    await put('outage', '1');
    await sync(
      ns,
      { key: 'outage' },
      { target: { deletionPolicy: 'Delete' }, refreshInterval: '1h' },
    );
    await ns.expectReady('ExternalSecret', 'db');
    const target = await ns.get('Secret', 'db');
    const point = (path) =>
      ns.edit('ExternalBackend', 'store', { spec: { provider: { vault: { path } } } });
    const expectHeld = async (cause) => {
      await ns.expectReady('ExternalSecret', 'db', {
        reason: 'BackendUnavailable',
        message: expect.stringContaining(cause),
      });
      expect(await ns.get('Secret', 'db')).toEqual(target);
    };

    await point('nowhere');
    await expectHeld('no such engine');
    relays.vault.intercept = (_, response) =>
      response.writeHead(307, { location: fleet.stack.servers.vault.url }).end();
    await point('secret');
    await expectHeld('No redirect is followed');

    relays.vault.intercept = undefined;
    const [, key] = /Unseal Key: (\S+)/.exec(
      readFileSync(fleet.stack.workspace.logOf('vault'), 'utf8'),
    );
    await call('PUT', 'sys/seal');
    try {
      await point('secret/');
      await expectHeld('sealed');
    } finally {
      await call('PUT', 'sys/unseal', { key });
    }
    await point('secret');
    await ns.expectReady('ExternalSecret', 'db');
  });

  test('over TLS needs a grant and a CA, and gets the client certificate, namespace and headers', async () => {
    const [cert, key] = ['tls.crt', 'tls.key'].map((file) =>
      readFileSync(join(fleet.stack.workspace.state, file), 'utf8'),
    );
    const relay = await Relay.start(fleet.stack.servers.vault.url, {
      cert,
      key,
      ca: cert,
      requestCert: true,
    });
    try {
      const tls = { certSecretRef: { name: 'client' }, keySecretRef: { name: 'client' } };
      const ns = await tenant({
        server: relay.url,
        tls,
        namespace: 'root',
        headers: { 'X-Team': 'shop' },
      });
      await ns.apply('Secret', 'client', { stringData: { 'tls.crt': cert, 'tls.key': key } });
      await put('tls', '1');
      await sync(ns, { key: 'tls' }, { refreshInterval: '1h' });
      await ns.expectFailure('ExternalSecret', 'db', 'Forbidden');

      await fleet.grant({ servers: [relay.url] });
      expect(
        readyOf(await ns.expectFailure('ExternalSecret', 'db', 'BackendUnavailable')).message,
      ).toContain('certificates');
      expect(relay.calls).toEqual([]);
      const trust = (vault) =>
        ns.edit('ExternalBackend', 'store', { spec: { provider: { vault } } });
      await trust({ caBundle: btoa(cert) });
      await ns.expectData('Secret', 'db', { value: '1' });
      expect(relay.calls.at(-1).headers).toMatchObject({
        'x-vault-namespace': 'root',
        'x-team': 'shop',
      });

      await ns.apply('ConfigMap', 'ca', { data: { 'ca.crt': cert } });
      await put('tls', '2');
      await trust({ caBundle: null, caProvider: { type: 'ConfigMap', name: 'ca', key: 'ca.crt' } });
      await ns.expectData('Secret', 'db', { value: '2' });
    } finally {
      relay.stop();
    }
  });
}
