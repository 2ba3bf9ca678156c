import { once } from 'node:events';
import http from 'node:http';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { MemoryTable } from '../../../src/hosts/memory/table.ts';
import { clusterConnector } from '../../../src/hosts/aws/access/connect.ts';
import { fixture } from '../../formats/fixtures.ts';
import { authenticate, eksEndpoint } from '../../support/aws/authenticator.ts';
import { certificate } from '../../support/certificates.ts';

const minute = 60_000;
const clock = { time: Date.parse('2026-01-01T00:00:00Z'), now: () => clock.time };
// As long as STS's get, and with the characters that need escaping.
const sessionToken = 'a+b/c='.repeat(200);
const rules = (clusterName = 'Prod_1') => ({
  clusterName,
  now: clock.time,
  secretOf: (key) => `secret/of+${key}`,
});

let aws, door, first, second, world;

function answerAsAws({ url, headers }, response) {
  if (url.startsWith('/clusters/')) {
    world.described++;
    const data = btoa(world.authorities.map(({ cert }) => cert).join(''));
    const cluster = { endpoint: door.url, certificateAuthority: { data } };
    const fault = world.eksError && { 'x-amzn-errortype': world.eksError };
    response.writeHead(world.eksError ? 403 : 200, fault).end(JSON.stringify({ cluster }));
    return;
  }
  if (headers['x-amz-target']) {
    response
      .writeHead(400)
      .end('{"__type":"AccessDeniedException","message":"Access to KMS is not allowed"}');
    return;
  }
  const key = `KEY${++world.sessions}`;
  response.end(`<AssumeRoleResponse><AssumeRoleResult><Credentials>
    <AccessKeyId>${key}</AccessKeyId><SecretAccessKey>secret/of+${key}</SecretAccessKey>
    <SessionToken>${sessionToken}</SessionToken>
  </Credentials></AssumeRoleResult></AssumeRoleResponse>`);
}

beforeAll(async () => {
  [first, second] = await Promise.all([certificate(), certificate()]);
  const check = (token) => {
    world.tokens.push(token);
    expect(world.revoked).not.toContain(authenticate(token, rules()).key);
  };
  door = await eksEndpoint(first, check, (_, response) => response.end());
  aws = http.createServer(answerAsAws).listen(0, '127.0.0.1');
  await once(aws, 'listening');
  process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${aws.address().port}`;
});
beforeEach(() => {
  world = {
    ledger: new MemoryTable(),
    described: 0,
    sessions: 0,
    tokens: [],
    revoked: [],
    authorities: [first],
  };
  door.server.setSecureContext(first);
});
afterAll(() => [aws, door.server].forEach((server) => server.close().closeAllConnections()));

/** Stands for one process. Returns a function that makes a request, and gives its status. */
function connect(region = 'eu-west-1') {
  const roleArn = 'arn:aws:iam::111111111111:role/access';
  const access = { type: 'eks', clusterName: 'Prod_1', roleArn, region };
  const transport = clusterConnector({ clock, ledgerTable: world.ledger })({ access });
  return async () => {
    const headers = { connection: 'close' };
    const { status, body } = await transport({ method: 'GET', path: '/', headers }, undefined);
    body.resume();
    return status;
  };
}

test.each(['eu-west-1', 'us-east-1', 'us-gov-west-1', 'cn-north-1'])(
  "a token for %s keeps the authenticator's rules, and is signed by the cluster's own role",
  async (region) => {
    await connect(region)();
    expect(authenticate(world.tokens[0], rules())).toEqual({ key: 'KEY1', region, sessionToken });
  },
);

test('a token is good for one cluster name, and for 15 minutes', async () => {
  expect(await connect()()).toBe(200);
  const [token] = world.tokens;
  expect(() => authenticate(token, rules('Other'))).toThrow();
  expect(() => authenticate(token, { ...rules(), now: clock.time + 15 * minute })).toThrow();
});

test('a token is reused, and renewed by the clock alone before it expires', async () => {
  const request = connect();
  for (const minutes of [0, 9, 2, 9, 600]) {
    clock.time += minutes * minute;
    expect(await request()).toBe(200);
  }
  expect(world.tokens.map((token) => world.tokens.indexOf(token))).toEqual([0, 0, 2, 2, 4]);
});

test('a refused token is replaced, but not for every request', async () => {
  const request = connect();
  world.revoked.push('KEY1');
  expect([await request(), await request(), world.sessions]).toEqual([401, 401, 1]);
  clock.time += 3000;
  expect([await request(), await request()]).toEqual([401, 200]);
});

test('a rotation of the CA that EKS announces fails no request', async () => {
  const request = connect();
  await request();
  world.authorities = [first, second];
  clock.time += 11 * minute;
  expect(await request()).toBe(200);
  door.server.setSecureContext(second);
  expect(await request()).toBe(200);
});

test('a CA that is not trusted gets no token, and EKS is asked again', async () => {
  const request = connect();
  await request();
  door.server.setSecureContext(second);
  clock.time += 3000;
  await expect(request()).rejects.toThrow(/certificate/);
  expect(world.tokens).toHaveLength(1);
  world.authorities = [second];
  expect(await request()).toBe(200);
});

test('a cluster outlasts an outage of the EKS API, and one never reached names the cause', async () => {
  const request = connect();
  await request();
  world.eksError = 'AccessDeniedException';
  clock.time += 20 * minute;
  expect(await request()).toBe(200);
  expect(await connect()()).toBe(200);
  world.ledger = new MemoryTable();
  await expect(connect()()).rejects.toThrow(
    'Cannot describe the EKS cluster Prod_1: AccessDeniedException',
  );
});

test('however many processes start, a cluster is described once in ten minutes', async () => {
  const startTen = () => Promise.all(Array.from({ length: 10 }, () => connect()()));
  await connect()();
  expect([await startTen(), world.described]).toEqual([Array(10).fill(200), 1]);
  clock.time += 11 * minute;
  expect([await startTen(), world.described]).toEqual([Array(10).fill(200), 2]);
});

test('a cluster is reached while the ledger is down', async () => {
  world.ledger.get = world.ledger.write = () => Promise.reject(new Error('down'));
  expect(await connect()()).toBe(200);
});

test('a description that a release has stored is used', async () => {
  const row = fixture('eks-endpoint');
  await world.ledger.write([{ ...row, server: door.url, ca: first.cert, at: clock.time }]);
  expect([await connect()(), world.described]).toEqual([200, 0]);
});

test('a description that is dated in the future is replaced', async () => {
  await world.ledger.write([
    { ...fixture('eks-endpoint'), server: 'https://127.0.0.1:9', at: clock.time + 60 * minute },
  ]);
  expect([await connect()(), world.described]).toEqual([200, 1]);
});

test('a kubeconfig that KMS will not decrypt names the prop that allows it', async () => {
  const access = { type: 'kubeconfig', secretId: 'east', roleArn: 'arn', region: 'eu-west-1' };
  const transport = clusterConnector({ clock })({ access });
  await expect(transport({ method: 'GET', path: '/', headers: {} })).rejects.toThrow(
    'kubeconfig.kmsKey',
  );
});
