import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, expect, jest, test } from '@jest/globals';
import { send } from '../../../src/shared/util/http.ts';
import { httpsTransport } from '../../../src/shared/kube/transport.ts';
import { certificate } from '../../support/certificates.ts';
import { eventually } from '../../support/eventually.ts';

afterEach(() => jest.useRealTimers());

test('a server that never begins its handshake is given up after 10 s, as any silent one', async () => {
  await using silent = createServer().listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const server = `https://127.0.0.1:${silent.address().port}`;
  const transport = httpsTransport(async () => ({ server, tls: {} }));
  const caller = new AbortController();
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });

  const answer = transport({ method: 'GET', path: '/version', headers: {} }, caller.signal);
  const [connection] = await once(silent, 'connection');
  connection.resume();
  jest.advanceTimersByTime(10_000);
  caller.abort();

  await expect(answer).rejects.toMatchObject({ code: 'ETIMEDOUT' });
});

test('a request is sent again if writing it finds the kept connection closed', async () => {
  // Unlike TCP, such a socket gives EPIPE on the very first write.
  const socketPath = join(mkdtempSync(join(process.env.OUTRIGGER_TEST_SCRATCH, 'pipe-')), 's');
  await using server = http.createServer((_, response) => response.end('ok')).listen(socketPath);
  const agent = new http.Agent({ keepAlive: true });
  const post = async () =>
    text(await send(new URL('http://127.0.0.1'), { agent, socketPath, method: 'POST' }, 'body'));
  await Promise.all([post(), once(agent, 'free')]);
  server.closeAllConnections();
  expect(await post()).toBe('ok');
});

test('the idle connections to all clusters together stay within 256, and the latest are kept', async () => {
  const tls = await certificate();
  const open = new Set();
  await using api = https.createServer({ ...tls, keepAliveTimeout: 0 }, (_, response) =>
    response.end(),
  );
  api.on('connection', (socket) => open.add(socket.on('close', () => open.delete(socket))));
  await once(api.listen(0, '127.0.0.1'), 'listening');
  const server = `https://127.0.0.1:${api.address().port}`;
  // Connections that trust other CAs are kept apart, as those to other hosts are.
  const clusters = Array.from({ length: 30 }, (_, index) =>
    httpsTransport(async () => ({ server, tls: { ca: tls.cert + '\n'.repeat(index) } })),
  );
  const get = async (transport) =>
    text((await transport({ method: 'GET', path: '/', headers: {} })).body);
  for (const transport of clusters) await Promise.all(Array(10).fill(transport).map(get));
  await eventually(() => expect(open.size).toBe(256), 5000);

  const before = [...open];
  await get(clusters.at(-1));
  expect([...open].filter((socket) => !before.includes(socket))).toEqual([]);
});
