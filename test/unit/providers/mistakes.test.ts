// A backend that is slightly wrong. Each message must name the fault.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Grant } from '../../../src/shared/kit/cluster.ts';
import { systemClock } from '../../../src/shared/util/system.ts';
import { failureOf } from '../../support/memory-sync.ts';
import { opener, secretWith } from '../../support/open-backend.ts';
import { serveRest } from '../../support/rest-server.ts';

let server, answer;
beforeAll(async () => (server = await serveRest(() => answer)));
afterAll(() => server.stop());

async function faultOf(name, spec) {
  const grant = Grant.parse({ namespaces: ['*'], servers: [new URL(spec.server).origin] });
  const tenant = { cluster: { name: 'east', grants: [grant] }, namespace: 'a' };
  const read = async () => {
    const backend = await opener(systemClock)({ [name]: spec }, tenant);
    return backend.values.read({ key: 'app' }, AbortSignal.timeout(5000), { since: Date.now() });
  };
  return (await failureOf(read())).message;
}

test.each([
  ['/v1', { status: 404 }, 'Leave out any /v1.'],
  ['/v1/kv', { status: 404, headers: { 'x-consul-index': '1' } }, 'Leave /v1/kv out'],
  ['/v1/kv/app/', { status: 404, headers: { 'x-consul-index': '1' } }, 'Leave /v1/kv out'],
  ['/ui/dc1/kv', { headers: { 'content-type': 'text/html' }, body: '<html>' }, 'a web page'],
  ['', { status: 400, body: 'Client sent an HTTP request to an HTTPS server.' }, 'only https'],
])('Consul at the path %j, which answers %j, gives %j', async (path, given, advice) => {
  answer = given;
  expect(await faultOf('consul', { server: server.url + path })).toContain(advice);
});

test('https to a server that speaks http is told so', async () => {
  const url = server.url.replace('http:', 'https:');
  expect(await faultOf('consul', { server: url })).toContain('that the server speaks https');
});

test('a port on which nothing listens is blamed on the address', async () => {
  const gone = await serveRest(() => ({}));
  gone.stop();
  expect(await faultOf('consul', { server: gone.url })).toContain('Check its address');
});

test.each([
  [{ tokenSecretRef: secretWith('t') }, 'Check the token, and'],
  [undefined, 'Give the backend an auth, or check'],
])('a read that Vault denies to %j names the path that a policy needs', async (auth, start) => {
  answer = { status: 403, body: { errors: ['permission denied'] } };
  const spec = { server: server.url, path: 'secret', version: 'v2', auth };
  expect(await faultOf('vault', spec)).toContain(
    `${start} that a policy allows reading secret/data/app.`,
  );
});

test('a key with no mount, in a Vault backend with none, is told both fixes', async () => {
  expect(await faultOf('vault', { server: server.url, version: 'v2' })).toContain(
    "Begin it with the mount, or set the backend's path.",
  );
});
