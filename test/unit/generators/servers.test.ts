import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import { jwtVerify, UnsecuredJWT } from 'jose';
import { Refusal, serveRest } from '../../support/rest-server.ts';
import { failing, secretOf } from '../../support/tenant.ts';
import { failureOf, issuing, minutesLeft } from './issuing.ts';

const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);
const [app, other] = [1, 2].map(() => generateKeyPairSync('rsa', { modulusLength: 2048 }));

const github = await serveRest(async ({ method, path, headers, body }) => {
  const refuse = (status) => new Refusal(status, { message: headers.authorization });
  const checks = { issuer: '42', algorithms: ['RS256'], maxTokenAge: 600, requiredClaims: ['exp'] };
  const jwt = await jwtVerify(
    headers.authorization.replace(/^Bearer /, ''),
    app.publicKey,
    checks,
  ).catch(() => undefined);
  if (!jwt || jwt.payload.exp * 1000 > inMinutes(10)) throw refuse(401);
  if (`${method} ${path}` !== 'POST /api/v3/app/installations/7/access_tokens') throw refuse(404);
  if (body.repositories?.includes('stranger')) throw refuse(422);
  return { status: 201, body: { token: `ghs_${randomUUID()}`, expires_at: inMinutes(60) } };
});
let answer;
const hook = await serveRest(() => answer);
beforeEach(() => [github, hook].forEach(({ calls }) => calls.splice(0)));
afterAll(() => [github, hook].forEach(({ stop }) => stop()));

describe('GithubAccessToken', () => {
  const pemOf = ({ privateKey }) => privateKey.export({ type: 'pkcs1', format: 'pem' });
  const keys = {
    app: pemOf(app),
    crlf: pemOf(app).replaceAll('\n', '\r\n'),
    other: pemOf(other),
    text: 'hunter2',
  };
  const objects = [secretOf('keys', keys)];
  const withKey = (key) => ({ auth: { privateKey: { secretRef: { name: 'keys', key } } } });
  const spec = { url: `${github.url}/api/v3/`, appID: '42', installID: '7', ...withKey('app') };
  const issue = issuing('GithubAccessToken', objects);

  test('gives a new token, limited as asked', async () => {
    const limits = { repositories: ['shop'], permissions: { contents: 'read' } };
    const [first, issued] = [
      await issue({ ...spec, ...withKey('crlf') }),
      await issue({ ...spec, ...limits }),
    ];
    expect(issued).toMatchObject({
      data: { token: expect.stringMatching(/^ghs_/) },
      keys: ['token'],
    });
    expect(issued.data).not.toEqual(first.data);
    expect(minutesLeft(issued)).toBe(60);
    expect(github.calls.map(({ body }) => body)).toEqual([{}, limits]);
  });

  test.each([
    ["another App's key", withKey('other'), 'AccessDenied', 'Check appID'],
    ['an unknown installation', { installID: '8' }, 'AccessDenied', 'installID'],
    ['a repository that it lacks', { repositories: ['stranger'] }, 'AccessDenied', 'Ask only for'],
    ['a Secret with no key', withKey('text'), 'InvalidBackend', 'no RSA private key'],
  ])('names the fix for %s, and quotes no credential', async (_, change, reason, text) => {
    const failure = await failureOf(issue({ ...spec, ...change }));
    expect(failure).toEqual(failing(reason, text));
    expect(failure.message).not.toMatch(/eyJ|hunter2|BEGIN/);
  });

  test('calls no server that is not granted, and no other path', async () => {
    const call = issuing('GithubAccessToken', objects, {})(spec);
    expect(await failureOf(call)).toEqual(failing('Forbidden', github.url));
    await expect(issue({ ...spec, installID: '7/suspended' })).rejects.toThrow('must be digits');
    expect(github.calls).toEqual([]);
  });
});

describe('Webhook', () => {
  const objects = [
    secretOf('login', { key: 'hunter2' }, { 'external-secrets.io/type': 'webhook' }),
    secretOf('unlabelled', { key: 'hunter2' }),
  ];
  const issue = (body, more, status = 200) => {
    answer = { status, body };
    return issuing('Webhook', objects)({ url: `${hook.url}/token`, ...more });
  };
  const textsOf = ({ data }) =>
    Object.fromEntries(
      Object.entries(data).map(([key, bytes]) => [key, Buffer.from(bytes).toString()]),
    );
  const secrets = (name) => [{ name: 'login', secretRef: { name } }];

  test('makes the call that its templates describe, and gives the fields as written', async () => {
    const issued = await issue('{"user":"shop","id":12345678901234567890,"roles":["a"]}', {
      ...{
        method: 'POST',
        body: '{"for":"{{ .remoteRef.namespace }}"}',
        secrets: secrets('login'),
      },
      headers: { Authorization: 'Bearer {{ .login.key }}' },
    });
    expect(textsOf(issued)).toEqual({ user: 'shop', id: '12345678901234567890', roles: '["a"]' });
    expect(issued.expiresAt).toBeUndefined();
    expect(hook.calls).toMatchObject([
      { method: 'POST', body: { for: 'shop' }, headers: { authorization: 'Bearer hunter2' } },
    ]);
  });

  test('lets a template escape a credential', async () => {
    answer = { body: { token: 't' } };
    const login = secretOf('login', { key: 'a&b=c' }, objects[0].metadata.labels);
    const url = `${hook.url}/?key={{ .login.key | urlquery }}`;
    await issuing('Webhook', [login])({ url, secrets: secrets('login') });
    expect(hook.calls[0].query).toEqual({ key: 'a&b=c' });
  });

  test.each([{ token: 't' }, '{"token":"t"}'])(
    'takes the object at jsonPath, and an expiry beside it',
    async (data) => {
      const issued = await issue({ data, expires_in: 600 }, { result: { jsonPath: '$.data' } });
      expect(textsOf(issued)).toEqual({ token: 't' });
      expect(minutesLeft(issued)).toBe(10);
    },
  );

  test.each([
    ['expires_in', () => 1800],
    ['expiresIn', () => '1800'],
    ['expires_at', () => inMinutes(30)],
    ['expires_on', () => String(Math.floor(inMinutes(30) / 1000))],
    ['Expiration', () => inMinutes(30).getTime()],
    ['expiry', () => inMinutes(150).toISOString().replace('Z', '+02:00')],
    ['access_token', () => new UnsecuredJWT({}).setExpirationTime('30m').encode()],
  ])('reads the expiry from %s, if it is the earliest', async (name, value) => {
    expect(minutesLeft(await issue({ [name]: value(), expireTime: inMinutes(90) }))).toBe(30);
  });

  test.each([
    { expires_in: 0 },
    { expires_at: null },
    { expires_at: 0 },
    { expiry: '0001-01-01T00:00:00Z' },
    { refresh_expires_in: 60 },
  ])('reads no expiry from %j', async (fields) => {
    expect((await issue({ token: 't', ...fields })).expiresAt).toBeUndefined();
  });

  test.each([
    ['hunter2', 200, 'not a JSON object'],
    [['hunter2'], 200, 'not a JSON object'],
    [{}, 200, 'not a JSON object'],
    [{ token: 'hunter2', expires_at: 1000 }, 200, 'already expired'],
    [{ token: 'hunter2' }, 404, 'HTTP 404'],
    [{ token: 'hunter2' }, 500, 'HTTP 500'],
  ])(
    'takes nothing from %j with the status %d, and quotes none of it',
    async (body, status, text) => {
      const failure = await failureOf(issue(body, {}, status));
      expect(failure).toEqual(failing('BackendUnavailable', text));
      expect(failure.message).not.toContain('hunter2');
    },
  );

  test('makes no call without a grant, or with a Secret that lacks the label', async () => {
    const call = issuing('Webhook', objects, {})({ url: hook.url });
    expect(await failureOf(call)).toEqual(failing('Forbidden', hook.url));
    expect(await failureOf(issue({}, { secrets: secrets('unlabelled') }))).toEqual(
      failing('Forbidden', 'needs the label'),
    );
    expect(hook.calls).toEqual([]);
  });
});

// Its leases are tested against Vault itself. These are the answers of engines that do not run here.
describe('a VaultDynamicSecret with no lease', () => {
  const issue = (data) => {
    answer = { body: { lease_id: '', lease_duration: 0, renewable: false, data } };
    return issuing('VaultDynamicSecret', [])({ path: 'any', provider: { server: hook.url } });
  };
  const seconds = Math.round(inMinutes(60) / 1000);
  const rotated = (minutes) => ({
    last_vault_rotation: inMinutes(-minutes),
    rotation_period: 3600,
  });

  test.each([
    ['a certificate', { expiration: seconds }],
    ['a static role of AWS', { expiration: inMinutes(60) }],
    ['a token of Google', { token_ttl: 3600, expires_at_seconds: seconds }],
    ['a secret id', { secret_id_ttl: 3600 }],
    ['an identity token', { ttl: 3600 }],
  ])('expires when %s says', async (_, data) => {
    expect(minutesLeft(await issue(data))).toBe(60);
  });

  test.each([
    ['after its rotation', { ...rotated(30), ttl: 1800 }, 30],
    ['soon if its rotation is due', { ...rotated(60), ttl: 0 }, 0],
    ['seldom if its rotation is long overdue', { ...rotated(600), ttl: 0 }, 5],
  ])("asks for a static role's password again %s", async (_, data, minutes) => {
    const { expiresAt, changesAt } = await issue(data);
    expect([expiresAt, minutesLeft({ expiresAt: changesAt })]).toEqual([undefined, minutes]);
  });

  test('stays if the answer gives no time, and keeps the digits of a number', async () => {
    answer = {
      body: '{"lease_id":"","lease_duration":0,"data":{"n":12345678901234567890,"ttl":"x"}}',
    };
    const issued = await issuing(
      'VaultDynamicSecret',
      [],
    )({ path: 'any', provider: { server: hook.url } });
    expect(issued).toEqual({ data: { n: '12345678901234567890', ttl: 'x' } });
  });
});
