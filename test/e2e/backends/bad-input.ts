import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

export default function badInput(fleet) {
  // Every value in this file holds it. Its length is a multiple of 3, so it shows in base64 too.
  const planted = 'PLANTEDxVALUE42';
  const good = JSON.stringify({ password: planted });
  const fixed = JSON.stringify({ password: `${planted}-fixed` });
  const byProperty = (key) => ({
    data: [{ secretKey: 'password', remoteRef: { key, property: 'password' } }],
  });
  const byExtract = (key) => ({ dataFrom: [{ extract: { key } }] });

  async function synced(key, entries) {
    const east = await fleet.tenant();
    await fleet.put(key, good);
    await east.apply('ExternalSecret', 'db', { spec: { backendRef: { name: 'aws' }, ...entries } });
    const { status } = await east.expectReady('ExternalSecret', 'db');
    return { east, status, target: await east.get('Secret', 'db') };
  }

  async function expectStalled({ east, status, target }, reason, cause) {
    const failed = await east.expectFailure('ExternalSecret', 'db', reason);
    expect(readyOf(failed).message).toContain(cause);
    expect(failed.status.conditions.map(({ type }) => type)).toEqual(['Ready', 'Stalled']);
    expect(failed.status.sources).toEqual(status.sources);
    await eventually(async () =>
      expect(await east.events('db')).toContainEqual(
        expect.objectContaining({ type: 'Warning', reason }),
      ),
    );
    expect(await east.get('Secret', 'db')).toEqual(target);
  }

  async function expectMended({ east }) {
    const { status } = await east.expectReady('ExternalSecret', 'db');
    expect(status.conditions).toHaveLength(1);
  }

  describe('a fault names its cause, leaves the target, and ends with its cause', () => {
    test.each([
      [
        'a missing property',
        byProperty,
        `{"other":"${planted}"}`,
        'PropertyNotFound',
        'no property "password"',
      ],
      [
        'a property of what is not JSON',
        byProperty,
        `{"password":${planted}`,
        'InvalidJSON',
        'not valid JSON',
      ],
      [
        'an extract of what is not an object',
        byExtract,
        `["${planted}"]`,
        'InvalidJSON',
        'not a JSON object',
      ],
      [
        'an invalid key',
        byExtract,
        `{"naïve":"${planted}"}`,
        'InvalidKey',
        '"naïve" is not a valid key name',
      ],
      [
        'colliding keys',
        byExtract,
        `{"a b":"${planted}","a_b":"x"}`,
        'KeyCollision',
        '"a b" and "a_b"',
      ],
    ])('%s', async (title, entries, ...[value, reason, cause]) => {
      const key = `shared/${title.replaceAll(' ', '-')}`;
      const before = await synced(key, entries(key));
      await fleet.put(key, value);
      await expectStalled(before, reason, cause);
      await fleet.put(key, fixed);
      await expectMended(before);
      await before.east.expectData('Secret', 'db', { password: `${planted}-fixed` });
    });

    test('a secret that is scheduled for deletion', async () => {
      const before = await synced('shared/deleted', byProperty('shared/deleted'));
      await fleet.secrets.deleteSecret({ SecretId: 'shared/deleted' });
      await expectStalled(before, 'KeyNotFound', 'shared/deleted does not exist');
      await fleet.secrets.restoreSecret({ SecretId: 'shared/deleted' });
      await expectMended(before);
    });

    test('a deleted backend', async () => {
      const before = await synced('shared/orphan', byProperty('shared/orphan'));
      await before.east.delete('ExternalBackend', 'aws');
      await expectStalled(before, 'BackendNotFound', 'ExternalBackend aws');
      await before.east.backend();
      await expectMended(before);
    });

    test('a template that fails on a value', async () => {
      const template = {
        data: {
          password: '\n{{ .password | substr 0 15 }}{{ .password | b32dec | mustFromJson }}',
        },
      };
      const before = await synced('shared/template', byProperty('shared/template'));
      await before.east.edit('ExternalSecret', 'db', { spec: { target: { template } } });
      await expectStalled(before, 'TemplateError', 'template.data["password"]: line 2, column');
      await before.east.edit('ExternalSecret', 'db', { spec: { target: { template: null } } });
      await expectMended(before);
    });

    test('a result over 1 MiB, while exactly 1 MiB is synced', async () => {
      const key = 'shared/large';
      const data = Array.from({ length: 32 }, (_, index) => ({
        secretKey: `copy${index}`,
        remoteRef: { key },
      }));
      const before = await synced(key, { data });
      await fleet.put(key, planted.padEnd(32 * 1024 + 1, '.'));
      await expectStalled(before, 'TooLarge', '1048608 bytes');
      await fleet.put(key, planted.padEnd(32 * 1024, '.'));
      await expectMended(before);
    });

    test('a write that the API server rejects', async () => {
      const before = await synced('shared/frozen', byProperty('shared/frozen'));
      const target = await before.east.edit('Secret', 'db', { immutable: true });
      await fleet.put('shared/frozen', fixed);
      await expectStalled({ ...before, target }, 'ImmutableField', 'cannot be changed at data');
      await before.east.delete('Secret', 'db');
      await expectMended(before);
    });
  });

  test('a backend that refuses is retried, and its own words are not repeated', async () => {
    const { east, target } = await synced('shared/denied', byProperty('shared/denied'));
    fleet.stack.front.intercept = ({ action, request }) =>
      action === 'GetSecretValue' && request.includes('shared/denied')
        ? { status: 400, json: { __type: 'AccessDeniedException', message: planted } }
        : undefined;
    await fleet.put('shared/denied', fixed);
    const { status } = await east.expectFailure('ExternalSecret', 'db', 'AccessDenied');
    expect(status.conditions.map(({ type }) => type)).toEqual(['Ready', 'Reconciling']);
    expect(await east.get('Secret', 'db')).toEqual(target);
    await fleet.stack.idle();

    fleet.stack.front.intercept = undefined;
    await east.expectData('Secret', 'db', { password: `${planted}-fixed` });
  });

  test('an unreadable or hopeless message goes to the dead-letter queue, and holds up nothing', async () => {
    const { east } = await synced('shared/behind', byProperty('shared/behind'));
    await fleet.stack.idle();
    const object = {
      group: 'outrigger.dev',
      kind: 'ExternalSecret',
      namespace: east.name,
      name: 'db',
    };
    const unreadable = [
      'not JSON',
      JSON.stringify({ v: 2, type: 'wake', object }),
      JSON.stringify({ v: 1, type: 'wake', object, attempt: 151 }),
      JSON.stringify({ v: 1, type: 'wake', object: { ...object, name: '../../secrets/db' } }),
    ];
    for (const body of unreadable) await fleet.send(east.cluster, body, 'same-group');
    await fleet.send(
      east.cluster,
      { v: 1, type: 'wake', object, fieldOfANewerRelease: true },
      'same-group',
    );
    await fleet.sqs.sendMessage({
      QueueUrl: fleet.stack.notifyQueue.url,
      MessageBody: '{"source":"who"}',
    });

    await fleet.stack.idle();
    expect(fleet.reconciles(east, 'ExternalSecret', 'db').at(-1).wokenBy).toEqual(['resync']);
    expect(await fleet.deadLetters(east.cluster.queue)).toEqual(unreadable);
    expect(await fleet.deadLetters(fleet.stack.notifyQueue)).toEqual(['{"source":"who"}']);
  });

  test('a planted value is in its target, and in no log, message, ledger row, Event or status', async () => {
    const { east } = await synced('shared/planted', byExtract('shared/planted'));
    // kubectl apply copies a whole Secret into this annotation, which the watcher is sent.
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': good };
    await east.edit('Secret', 'db', {
      metadata: { annotations },
      stringData: { password: `${planted}!` },
    });
    await east.expectData('Secret', 'db', { password: planted });
    await fleet.put('shared/planted', `{"password": ${planted}`);
    await east.expectFailure('ExternalSecret', 'db', 'InvalidJSON');
    await fleet.stack.idle();

    const { logs } = fleet.stack.workspace;
    const sentTo = (service) =>
      fleet.calls.filter((call) => call.service === service).map(({ request }) => request);
    const places = {
      logs: readdirSync(logs).map((file) => readFileSync(join(logs, file), 'utf8')),
      messages: sentTo('sqs'),
      ledger: [sentTo('dynamodb'), await fleet.ledgerRows()],
      events: await east.call('GET', '/api/v1/events'),
      statuses: await east.call('GET', '/apis/outrigger.dev/v1/externalsecrets'),
      metrics: await (await fetch(`${east.cluster.watcherUrl}/metrics`)).text(),
    };
    const leak = new RegExp(`${planted}|${btoa(planted)}`);
    const texts = Object.entries(places).map(([place, content]) => [
      place,
      JSON.stringify(content),
    ]);
    expect(JSON.stringify((await east.get('Secret', 'db')).data)).toMatch(leak);
    expect(texts.filter(([, text]) => !text.includes(east.name)).map(([place]) => place)).toEqual([
      'metrics',
    ]);
    expect(texts.filter(([, text]) => leak.test(text)).map(([place]) => place)).toEqual([]);
  });
}
