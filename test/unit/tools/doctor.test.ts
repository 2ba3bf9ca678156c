import { once } from 'node:events';
import https from 'node:https';
import { beforeAll, expect, test } from '@jest/globals';
import { checks } from '../../../src/tools/fleet/doctor/checks.ts';
import { ConfigMap } from '../../../src/shared/kinds.ts';
import { httpsTransport } from '../../../src/shared/kube/transport.ts';
import { hostOf } from '../../../src/hosts/cell/cell.ts';
import { MemoryCell } from '../../../src/hosts/memory/cell.ts';
import { Findings, probe } from '../../../src/shared/runtime/probe.ts';
import { systemClock } from '../../../src/shared/util/system.ts';
import { fixture } from '../../formats/fixtures.ts';
import { certificate } from '../../support/certificates.ts';

const [entry] = fixture('registry');
let tls;
beforeAll(async () => {
  tls = await certificate();
});

/** What doctor says of the link `reach`, if this machine reaches the cluster. `transportOf` can end the probe's patience. */
async function reachOver(transportOf) {
  let timeUp;
  const clock = { after: (_, ring) => ((timeUp = ring), () => undefined) };
  const host = { ...hostOf(new MemoryCell({ clock: systemClock }), entry), clock };
  const app = { controllers: [{ name: 'test', kind: ConfigMap }] };
  const transport = await transportOf(() => timeUp?.());
  await probe({ host, app, transport }, 'request');
  const findings = await host.derived.collection(Findings, 'answers', 'request').get('probe');
  const { cause, mend } = checks.reach({ entry, findings, inside: { objects: [] } });
  return `${cause} ${mend}`;
}

test.each([
  ['answers nothing', () => undefined],
  ['answers reviews, and no list', ({ method }) => (method === 'POST' ? 201 : undefined)],
  ['turns requests away', () => 429],
])('an API server that %s is called slow, and the network is not blamed', async (_, statusOf) => {
  const server = https.createServer(tls).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const connection = {
    server: `https://127.0.0.1:${server.address().port}`,
    tls: { ca: tls.cert },
  };
  const said = await reachOver((timeUp) => {
    const seen = new Set();
    server.on('request', (request, response) => {
      const status = statusOf(request);
      if (status) return void response.writeHead(status).end('{"status":{"allowed":true}}');
      // By then the server has the probe's own connection, and a request that it leaves waiting.
      if (seen.add(request.url === '/livez').size === 2) timeUp();
    });
    return httpsTransport(async () => connection);
  }).finally(() => server.close().closeAllConnections());
  expect(said).toContain("the API server's load");
  expect(said).not.toContain('network');
});

test('silence with no connection is put down to the network', async () => {
  const dropping = (timeUp) => async (_, signal) => {
    setImmediate(timeUp);
    await once(signal, 'abort');
    throw signal.reason;
  };
  expect(await reachOver(dropping)).toContain("the function's network");
});
