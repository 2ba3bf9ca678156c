import { spawn } from 'node:child_process';
import { createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import forge from 'node-forge';
import { freePort } from '../../../src/local/ports.ts';
import { ensureTools } from '../../../src/local/tools.ts';
import { eventually } from '../../support/eventually.ts';
import { failing, secretOf, tenantWith } from '../../support/tenant.ts';
import { callServer } from './stores.ts';

const policy = 'path "secret/data/logins" { capabilities = ["read"] }';
const token_policies = ['logins'];
const remoteRef = { key: 'logins', property: 'value' };

/** conda-forge has no LDAP server. This one answers a bind, and a search with a bare entry. */
async function directoryWith(password) {
  const { create, fromDer, toDer, Class, Type } = forge.asn1;
  const server = createServer((socket) =>
    socket
      .on('error', () => undefined)
      .on('data', (bytes) => {
        const [id, request] = fromDer(bytes.toString('binary'), { parseAllBytes: false }).value;
        const isBind = request.type === 0;
        if (!isBind && request.type !== 3) return;
        const code = isBind && request.value[2].value !== password ? 49 : 0;
        const result = [
          [Type.ENUMERATED, String.fromCharCode(code)],
          [Type.OCTETSTRING, ''],
          [Type.OCTETSTRING, ''],
        ].map(([type, value]) => create(Class.UNIVERSAL, type, false, value));
        const send = (operation, content) => {
          const answer = create(Class.APPLICATION, operation, true, content);
          socket.write(
            toDer(create(Class.UNIVERSAL, Type.SEQUENCE, true, [id, answer])).getBytes(),
            'binary',
          );
        };
        if (!isBind) send(4, [request.value[0], create(Class.UNIVERSAL, Type.SEQUENCE, true, [])]);
        send(isBind ? 1 : 5, result);
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

export default function vaultLogins(fleet, relays, tenantOf) {
  const call = (...request) => callServer(fleet.stack.servers.vault, ...request);
  const providerWith = (auth, more) => ({
    vault: { server: relays.vault.url, path: 'secret', version: 'v2', auth, ...more },
  });
  async function prepare(call) {
    await call('PUT', 'sys/policy/logins', { policy });
    await call('PUT', 'secret/data/logins', { data: { value: 'v' } });
  }
  beforeAll(() => prepare(call));

  async function readerWith(auth) {
    const ns = await tenantOf(providerWith(auth));
    await ns.apply('ServiceAccount', 'app');
    await ns.externalSecret('db', remoteRef, { backendRef: { name: 'store' } });
    return ns;
  }

  test("by JWT takes a ServiceAccount's token for vault, and for another audience only with a grant", async () => {
    const serviceAccountRef = { name: 'app' };
    await call('PUT', 'sys/auth/jwt', { type: 'jwt' });
    const ns = await readerWith({
      jwt: {
        role: 'reader',
        kubernetesServiceAccountToken: { serviceAccountRef, audiences: ['other'] },
      },
    });
    await ns.expectFailure('ExternalSecret', 'db', 'Forbidden');

    const { keys } = await ns.call('GET', '/openid/v1/jwks');
    const pems = keys.map((key) =>
      createPublicKey({ key, format: 'jwk' }).export({ type: 'spki', format: 'pem' }),
    );
    await call('PUT', 'auth/jwt/config', {
      jwt_validation_pubkeys: pems,
      jwt_supported_algs: ['ES256', 'RS256'],
    });
    const bound = {
      bound_audiences: ['vault'],
      bound_subject: `system:serviceaccount:${ns.name}:app`,
    };
    await call('PUT', 'auth/jwt/role/reader', {
      role_type: 'jwt',
      user_claim: 'sub',
      token_policies,
      ...bound,
    });
    await ns.apply('ExternalBackend', 'store', {
      spec: {
        provider: providerWith({
          jwt: { role: 'reader', kubernetesServiceAccountToken: { serviceAccountRef } },
        }),
      },
    });
    await ns.expectData('Secret', 'db', { value: 'v' });
  });

  test('by IAM signs as a granted role, and never as the reader role', async () => {
    const role = 'arn:aws:iam::123456789012:role/vault';
    await call('PUT', 'sys/auth/aws', { type: 'aws' });
    const client = {
      sts_endpoint: fleet.stack.front.url,
      sts_region: 'us-east-1',
      iam_server_id_header_value: 'vault.example',
    };
    await call('PUT', 'auth/aws/config/client', {
      ...client,
      access_key: 'dummy',
      secret_key: 'dummy',
    });
    const bound = { bound_iam_principal_arn: role, resolve_aws_unique_ids: false };
    await call('PUT', 'auth/aws/role/reader', { auth_type: 'iam', token_policies, ...bound });
    const iam = { vaultRole: 'reader', vaultAwsIamServerID: 'vault.example' };
    const ns = await readerWith({ iam });
    await ns.expectReady('ExternalSecret', 'db', failing('Forbidden', 'own identity'));
    await ns.apply('ExternalBackend', 'store', {
      spec: { provider: providerWith({ iam: { ...iam, role } }) },
    });
    await ns.expectReady('ExternalSecret', 'db', failing('Forbidden', role));
    await fleet.grant({ roles: [role] });
    await ns.expectData('Secret', 'db', { value: 'v' });
  });

  test.each(['userPass', 'ldap'])('by %s takes a password from a Secret', async (method) => {
    const type = method.toLowerCase();
    const directory = await directoryWith('right');
    await call('PUT', `sys/auth/${type}`, { type });
    const url = `ldap://127.0.0.1:${directory.address().port}`;
    if (type === 'ldap')
      await call('PUT', 'auth/ldap/config', { url, userdn: 'dc=example', username_as_alias: true });
    await call('PUT', `auth/${type}/users/app.reader`, {
      password: 'right',
      policies: token_policies,
    });
    const provider = providerWith({
      [method]: { username: 'app.reader', secretRef: { name: 'login', key: 'password' } },
    });
    const read = (password) =>
      tenantWith({ provider, objects: [secretOf('login', { password })] }).value(remoteRef);
    try {
      expect(await read('right')).toBe('v');
      await expect(read('wrong')).rejects.toMatchObject(failing('AccessDenied'));
    } finally {
      directory.close();
    }
  });

  // The stack's Vault has no TLS, so this has one of its own.
  test('by certificate presents that on the connection', async () => {
    const { workspace } = fleet.stack;
    const [tls_cert_file, tls_key_file] = ['tls.crt', 'tls.key'].map((file) =>
      join(workspace.state, file),
    );
    const [cert, key] = [tls_cert_file, tls_key_file].map((file) => readFileSync(file, 'utf8'));
    const [plain, secure] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
    const config = {
      disable_clustering: true,
      listener: { tcp: { address: secure, tls_cert_file, tls_key_file } },
    };
    const file = await workspace.write('tls-vault.json', JSON.stringify(config));
    const args = [
      'server',
      '-dev',
      '-dev-no-store-token',
      '-dev-root-token-id=root',
      `-dev-listen-address=${plain}`,
      `-config=${file}`,
    ];
    const env = { HOME: workspace.state, AWS_EC2_METADATA_DISABLED: 'true' };
    const vault = spawn(join(await ensureTools(() => undefined), 'vault'), args, {
      env,
      stdio: 'ignore',
    });
    try {
      const callIt = (...request) =>
        callServer({ url: `http://${plain}`, token: 'root' }, ...request);
      await eventually(() => prepare(callIt));
      await callIt('PUT', 'sys/auth/cert', { type: 'cert' });
      await callIt('PUT', 'auth/cert/certs/reader', { certificate: cert, token_policies });
      const objects = [secretOf('client', { 'tls.crt': cert, 'tls.key': key })];
      const read = (vaultRole) => {
        const auth = {
          cert: { vaultRole, clientCert: { name: 'client' }, secretRef: { name: 'client' } },
        };
        const provider = providerWith(auth, { server: `https://${secure}`, caBundle: btoa(cert) });
        return tenantWith({ provider, objects }).value(remoteRef);
      };
      expect(await read('reader')).toBe('v');
      await expect(read('other')).rejects.toMatchObject(failing('AccessDenied'));
    } finally {
      vault.kill('SIGKILL');
    }
  });
}
