import { beforeAll, expect, test } from '@jest/globals';
import { systemClock } from '../../../src/shared/util/system.ts';
import { eventually } from '../../support/eventually.ts';
import { secretWith } from '../../support/open-backend.ts';
import { fresh, sandboxOf, signal } from './direct.ts';
import { callServer } from './stores.ts';

export default function vaultTokens(fleet, relays, tenantOf) {
  const call = (...request) => callServer(fleet.stack.servers.vault, ...request);
  const lookUp = (token) =>
    call('PUT', 'auth/token/lookup', { token }).then(
      ({ data }) => data,
      () => undefined,
    );
  const expectRevoked = (token) =>
    eventually(async () => expect(await lookUp(token)).toBeUndefined(), 5000);
  const newToken = async (settings) =>
    (await call('PUT', 'auth/token/create', { policies: ['tokens'], ...settings })).auth
      .client_token;

  beforeAll(async () => {
    const policy = 'path "secret/data/tokens" { capabilities = ["read"] }';
    await call('PUT', 'sys/policy/tokens', { policy });
    await call('PUT', 'sys/auth/leased', { type: 'approle' });
    await call('PUT', 'secret/data/tokens', { data: { value: 'v' } });
  });

  async function roleOf(roleId, settings) {
    const path = `auth/leased/role/${roleId}`;
    await call('PUT', path, { token_policies: ['tokens'], role_id: roleId, ...settings });
    const { secret_id } = (await call('PUT', `${path}/secret-id`)).data;
    return { appRole: { path: 'leased', roleId, secretRef: secretWith(secret_id) } };
  }

  /** Gives what reads after some minutes by the sandbox's clock, and returns the token that it read with. */
  async function sandbox() {
    let ahead = 0;
    const clock = { now: () => Date.now() + ahead, after: (_, ring) => systemClock.after(0, ring) };
    const open = await sandboxOf(fleet, clock);
    return async (auth, minutes = 0) => {
      ahead += minutes * 60_000;
      const vault = { server: relays.vault.url, path: 'secret', version: 'v2', auth };
      expect(
        await (await open({ vault })).values.read({ key: 'tokens' }, signal, fresh),
      ).toBeDefined();
      const read = relays.vault.calls.findLast(({ url }) => url.endsWith('/data/tokens'));
      return read.headers['x-vault-token'];
    };
  }

  test('a node that is behind is asked again, and named if it stays so', async () => {
    const [auth, read] = [await roleOf('behind'), await sandbox()];
    let refusals = 2;
    relays.vault.intercept = ({ url }, response) =>
      url.endsWith('/data/tokens') && refusals-- > 0 && response.writeHead(412).end();
    await read(auth);
    refusals = Infinity;
    await expect(read(auth)).rejects.toThrow(/412.*forwardInconsistent/);
  });

  test('a login that is in use is renewed, and after a day replaced and revoked', async () => {
    const [auth, read] = [await roleOf('renewed', { token_ttl: '1h' }), await sandbox()];
    const token = await read(auth);
    for (let times = 0; times < 4; times++) expect(await read(auth, 40)).toBe(token);
    expect((await lookUp(token)).last_renewal_time).toBeDefined();

    const later = new Set();
    for (let times = 0; times < 33; times++) later.add(await read(auth, 40));
    expect(later.size).toBe(2);
    await expectRevoked(token);
  });

  test("a login that its process leaves behind expires within an hour, whatever the role's lease", async () => {
    const token = await (await sandbox())(await roleOf('long'));
    const { ttl, creation_ttl } = await lookUp(token);
    expect(creation_ttl).toBe(32 * 86_400);
    expect(ttl).toBeLessThanOrEqual(3600);
  });

  test('a login that nobody uses any more is revoked, and one in use is not', async () => {
    const periodic = { token_period: '72h' };
    const [old, next] = [await roleOf('old', periodic), await roleOf('next', periodic)];
    const read = await sandbox();
    const [unused, used] = [await read(old), await read(next)];
    for (const minutes of [40, 40]) expect(await read(next, minutes)).toBe(used);
    await expectRevoked(unused);
    expect(await lookUp(used)).toBeDefined();
  });

  test.each([
    ['may not renew', { token_no_default_policy: true }],
    ['is a batch token', { token_type: 'batch' }],
  ])('a login that %s is used for most of its life', async (what, settings) => {
    const auth = await roleOf(what.replaceAll(' ', '-'), { token_ttl: '10h', ...settings });
    const read = await sandbox();
    const token = await read(auth);
    expect(await read(auth, 8 * 60)).toBe(token);
    expect(await read(auth, 90)).not.toBe(token);
  });

  test("a tenant's token is never revoked", async () => {
    const [token, read] = [await newToken({ ttl: '1h' }), await sandbox()];
    await read({ tokenSecretRef: secretWith(token) });
    await read(await roleOf('after'), 120);
    await read({ tokenSecretRef: secretWith(token) });
    expect(await lookUp(token)).toBeDefined();
  });

  test("a tenant's token is renewed though nothing reads with it", async () => {
    const auth = { tokenSecretRef: { name: 'idle' } };
    const ns = await tenantOf({ vault: { server: relays.vault.url, path: 'secret', auth } });
    await ns.expectFailure('ExternalBackend', 'store', 'CredentialNotFound');
    const token = await newToken({ ttl: '1h' });
    // Half of its lease is over in a few seconds.
    await call('PUT', 'auth/token/renew', { token, increment: 1803 });
    await ns.apply('Secret', 'idle', { stringData: { token } });
    await eventually(async () => expect((await lookUp(token)).ttl).toBeGreaterThan(3000), 30_000);
  });
}
