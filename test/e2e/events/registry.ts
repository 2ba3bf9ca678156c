import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { awsEnvironment } from '../../../src/local/aws/account.ts';
import { tables } from '../../../src/local/aws/resources.ts';
import { LocalFunction } from '../../../src/local/lambda/function.ts';
import { httpsTransport } from '../../../src/shared/kube/transport.ts';
import { authenticate, eksEndpoint } from '../../support/aws/authenticator.ts';
import { Namespace } from '../../support/cluster.ts';

const sample = (name) => JSON.parse(readFileSync(`events/register/${name}.json`, 'utf8'));

export default function registry(fleet, resync) {
  let register, cloudFormation, east, door;
  const answers = [];
  const stored = async () =>
    (await fleet.dynamo.scan({ TableName: tables.registryTable })).Items.map(({ sk }) => sk);

  /** Returns what CloudFormation is told. The queue is the local one, and the rest as in the sample. */
  async function replay(name, changes = {}) {
    const event = sample(name);
    const entry = { ...JSON.parse(event.ResourceProperties.Entry), queue: east.cluster.queue };
    event.ResourceProperties.Entry = JSON.stringify({ ...entry, ...changes });
    event.ResponseURL = `http://127.0.0.1:${cloudFormation.address().port}/`;
    expect(await register.invoke(event)).toMatchObject({ ok: true });
    await fleet.noteEntries();
    return answers.pop();
  }

  beforeAll(async () => {
    const { stack } = fleet;
    east = new Namespace(fleet.cluster('east'), 'default');
    register = new LocalFunction(
      stack,
      'register',
      join(stack.workspace.state, 'bundles/register'),
      {
        ...awsEnvironment(stack.front.url, 'register'),
        OUTRIGGER_REGISTRY_TABLE: tables.registryTable,
      },
    );
    cloudFormation = http.createServer(async (request, response) => {
      const { method, headers } = request;
      answers.push({ ...(await json(request)), method, type: headers['content-type'] });
      response.end();
    });
    await once(cloudFormation.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(async () => {
    for (const server of [cloudFormation, door?.server]) server?.close().closeAllConnections();
    await register.kill();
  });

  test('that is removed keeps its Secrets, and is written to no more', async () => {
    const [before, writes] = [await east.get('Secret', 'db'), fleet.writes(east.cluster).length];
    const { StackId, RequestId, LogicalResourceId, PhysicalResourceId } = sample('delete');
    expect(await replay('delete')).toEqual({
      ...{ method: 'PUT', type: undefined, Status: 'SUCCESS' },
      ...{ StackId, RequestId, LogicalResourceId, PhysicalResourceId },
    });
    expect(await stored()).toEqual([]);

    await fleet.put('shared/db', 'while removed');
    expect(await resync()).toEqual(['m0']);
    expect(await east.get('Secret', 'db')).toEqual(before);
    expect(fleet.writes(east.cluster)).toHaveLength(writes);
    // CloudFormation deletes again after a creation that failed.
    expect(await replay('delete')).toMatchObject({ Status: 'SUCCESS' });
  });

  test('with an invalid entry fails the deployment, which is told why', async () => {
    expect(await replay('create', { grants: [{ namespaces: ['Team'] }] })).toMatchObject({
      Status: 'FAILED',
      Reason: expect.stringContaining('grants[0].namespaces[0]'),
    });
    expect(await stored()).toEqual([]);
  });

  test('that is added as an EKS cluster is reached with a token of its access role', async () => {
    const { certificate, logins } = east.cluster;
    const { server, ca, token } = logins.functions;
    const asFunctions = httpsTransport(async () => ({ server, tls: { ca }, token }));
    const secretOf = (key) => {
      const { request, response } = fleet.calls.find((call) => call.response.includes(`>${key}<`));
      expect(request).toContain('local_us-east-1_access_east');
      return /<SecretAccessKey>(.*?)</.exec(response)[1];
    };
    door = await eksEndpoint(
      { cert: ca, key: readFileSync(certificate.keyFile) },
      (given) => authenticate(given, { clusterName: 'east', now: Date.now(), secretOf }),
      async (request, response) => {
        const { method, url: path, headers } = request;
        const { status, body } = await asFunctions({
          method,
          path,
          headers,
          body: await text(request),
        });
        body.pipe(response.writeHead(status));
      },
    );
    const cluster = { endpoint: door.url, certificateAuthority: { data: btoa(ca) } };
    fleet.stack.front.intercept = ({ service }) =>
      service === 'eks' ? { status: 200, json: { cluster } } : undefined;

    expect(await replay('create')).toMatchObject({ Status: 'SUCCESS', PhysicalResourceId: 'east' });
    const made = fleet.recorder.entries.at(-1).digestKey;
    const hold = {
      by: 'arn',
      time: '2026-01-01T00:00:00Z',
      source: 'other',
      backend: '',
      kept: [],
    };
    const ordered = { orders: { holds: [hold] }, ordersSerial: 1 };
    await fleet.editRegistry('east', () => ordered);
    await replay('create', { revision: 'next' });
    expect(fleet.recorder.entries.at(-1)).toMatchObject({
      digestKey: made,
      revision: 'next',
      ...ordered,
    });
    expect(await resync()).toEqual([]);
    await east.expectData('Secret', 'db', { value: 'while removed' });
    expect(fleet.calls.map(({ action }) => action)).toContain('GET /clusters/east');
  });
}
