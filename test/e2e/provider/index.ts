import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { eventually } from '../../support/eventually.ts';
import { commandsOf, Terminal } from '../../support/manual.ts';
import { serve } from '../../../examples/provider/server.ts';

export default function suite(fleet) {
  fleet.startSuite('provider', { app: 'examples/provider/app.ts' });

  let store, server, ns;
  const set = (body) =>
    fetch(`${server}/values/shop/db`, {
      method: body === undefined ? 'DELETE' : 'PUT',
      headers: { authorization: 'Bearer example' },
      body,
    });
  const expectPassword = (password) => ns.expectData('Secret', 'shop', { password });

  beforeAll(async () => {
    store = await serve(0);
    server = `http://127.0.0.1:${store.address().port}`;
    await set('first');
    [ns] = await fleet.namespaces();
    const manifests = readFileSync('examples/provider/shop.yaml', 'utf8')
      .replace('http://127.0.0.1:8321', server)
      .replace('10s', '1s');
    for (const document of parseAllDocuments(manifests)) {
      const object = document.toJS();
      await ns.apply(object.kind, object.metadata.name, object);
    }
  });
  afterAll(() => store.close().closeAllConnections());

  test("the example's store is read once its server is granted", async () => {
    await ns.expectFailure('ExternalSecret', 'shop', 'Forbidden');
    await fleet.grant({ servers: [server] });
    await expectPassword('first');
    await ns.expectReady('ExternalBackend', 'store', { reason: 'Reached' });
  });

  test('a key is followed through a change, its deletion and its return', async () => {
    await set('second');
    await expectPassword('second');
    await set(undefined);
    await ns.expectFailure('ExternalSecret', 'shop', 'KeyNotFound');
    await expectPassword('second');
    await set('first');
    await expectPassword('first');
  });

  test('a wrong token leaves the target as it was, until it is put right', async () => {
    await ns.edit('Secret', 'store-token', { stringData: { token: 'wrong' } });
    await ns.expectFailure('ExternalSecret', 'shop', 'AccessDenied');
    await set('third');
    await expectPassword('first');
    await ns.edit('Secret', 'store-token', { stringData: { token: 'example' } });
    await expectPassword('third');
  });

  test("the store's change event brings a value that no check is due for", async () => {
    await ns.edit('ExternalSecret', 'shop', { spec: { refreshInterval: '1h' } });
    await fleet.digested(await ns.expectReady('ExternalSecret', 'shop'));
    const version = (await set('announced')).headers.get('x-version');
    const event = { source: 'com.example.store', detail: { server, key: 'shop/db', version } };
    const QueueUrl = fleet.stack.notifyQueue.url;
    await fleet.sqs.sendMessage({ QueueUrl, MessageBody: JSON.stringify(event) });
    await expectPassword('announced');
    await eventually(() =>
      expect(fleet.reconciles(ns, 'ExternalSecret', 'shop').at(-1).wokenBy).toEqual([
        `source/HttpStore/${server}/shop/db`,
      ]),
    );
    expect(await fleet.deadLetters(fleet.stack.notifyQueue)).toEqual([]);
  });

  test("the API server holds a backend to the provider's schema", async () => {
    const spec = { provider: { httpStore: { server } } };
    await expect(ns.apply('ExternalBackend', 'bad', { spec })).rejects.toThrow('tokenSecretRef');
  });

  test("the example's generator makes its value once", async () => {
    await ns.expectReady('ExternalSecret', 'till');
    const data = await ns.data('Secret', 'till');
    expect(data).toEqual({ pin: expect.stringMatching(/^\d{8}$/) });
    await ns.delete('Secret', 'till');
    await ns.expectData('Secret', 'till', data);
  });

  test("the guide's commands work", async () => {
    // This suite has started the store and the app, each on a free port.
    const { text, output } = commandsOf('docs/guides/provider.md').at(-1);
    const onThisStack = text
      .replace('. .outrigger/local/env', '')
      .replace('http://127.0.0.1:8321', server)
      .replace(/(kubectl apply -f) (\S+)/, `sed 's#http://127.0.0.1:8321#${server}#' $2 | $1 -`);
    const env = { ...fleet.stack.env, HOME: process.env.OUTRIGGER_TEST_SCRATCH };
    await new Terminal({ env }).paste({ text: onThisStack, output });
  });
}
