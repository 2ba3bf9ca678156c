import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { expect, test } from '@jest/globals';
import { dynamoTable } from '../../../src/hosts/aws/dynamo-table.ts';

const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy', sessionToken: 'session' };

/** Gets a row from a server that gives these answers in turn. */
async function getWith(...answers) {
  const requests = [];
  await using server = http.createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request) });
    const [status, body] = answers.shift();
    if (status) response.writeHead(status, { connection: 'close' }).end(JSON.stringify(body));
    else response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const client = new DynamoDBClient({
    endpoint,
    region: 'eu-west-1',
    credentials: { ...credentials },
  });
  const result = await dynamoTable('t', client)
    .get({ pk: 'é', sk: 's' })
    .catch((error) => error);
  return { requests, result, client };
}

const found = [200, { Item: { pk: { S: 'é' } } }];

test("a call has the signature that the SDK's signer gives it", async () => {
  const { requests, client } = await getWith(found);
  const [{ headers, body }] = requests;
  const names = /SignedHeaders=([^,]+)/.exec(headers.authorization)[1].split(';');
  expect(names).toEqual(expect.arrayContaining(['host', 'x-amz-security-token', 'x-amz-target']));
  const signingDate = new Date(
    headers['x-amz-date'].replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'),
  );
  const signed = await (
    await client.config.signer()
  ).sign(
    {
      method: 'POST',
      path: '/',
      body,
      headers: Object.fromEntries(names.map((name) => [name, headers[name]])),
    },
    { signingDate, unsignableHeaders: new Set(['x-amz-content-sha256']) },
  );
  expect(headers.authorization).toBe(signed.headers.authorization);
});

test.each([
  [
    'throttling',
    [400, { __type: 'com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException' }],
  ],
  ['a fault of the service', [503, {}]],
  ['a broken connection', []],
])('a call is made again after %s, three times in all', async (_, fault) => {
  expect((await getWith(fault, fault, found)).result).toEqual({ pk: 'é' });
  const { requests, result } = await getWith(fault, fault, fault, found);
  expect([requests.length, result.pk]).toEqual([3, undefined]);
});

test('a refusal is not repeated, and has its name and its words', async () => {
  const { requests, result } = await getWith([
    400,
    { __type: 'a#AccessDeniedException', Message: 'No.' },
  ]);
  expect([requests.length, result.name, result.message]).toEqual([
    1,
    'AccessDeniedException',
    'No.',
  ]);
});
