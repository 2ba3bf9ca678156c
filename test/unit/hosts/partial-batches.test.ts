import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { expect, test } from '@jest/globals';
import { dynamoTable } from '../../../src/hosts/aws/dynamo-table.ts';
import { sqsQueues } from '../../../src/hosts/aws/sqs.ts';
import { clientOptions } from '../../../src/local/aws/account.ts';

const services = {
  SQS: {
    send: (options, names) =>
      sqsQueues({ ...options, md5: false }).send(
        'http://127.0.0.1/q',
        names.map((body) => ({ body })),
      ),
    itemsOf: ({ Entries }) => Entries,
    nameOf: ({ MessageBody }) => MessageBody,
    answer: (accepted) => ({ Successful: accepted.map(({ Id }) => ({ Id })) }),
    code: 'BatchEntryFailed',
  },
  DynamoDB: {
    send: (options, names) =>
      dynamoTable('t', new DynamoDBClient(options)).write(names.map((sk) => ({ pk: 'p', sk }))),
    itemsOf: ({ RequestItems }) => RequestItems.t,
    nameOf: ({ PutRequest }) => PutRequest.Item.sk.S,
    answer: (_, refused) => ({ UnprocessedItems: { t: refused } }),
    code: 'UnprocessedItems',
  },
};

/** Sends a, b and c to a service that takes `most` items of each call. */
async function sendThree({ send, itemsOf, nameOf, answer }, most) {
  const calls = [];
  const server = http.createServer(async (request, response) => {
    const items = itemsOf(await json(request));
    calls.push(items.map(nameOf).join(''));
    response.end(JSON.stringify(answer(items.slice(0, most), items.slice(most))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const options = clientOptions(`http://127.0.0.1:${server.address().port}`, 'reconcile');
  const error = await send(options, ['a', 'b', 'c']).catch((thrown) => thrown);
  server.close().closeAllConnections();
  return { calls, error };
}

test.each(Object.entries(services))(
  'what %s leaves of a batch is sent again, and nothing else',
  async (_, service) => {
    expect(await sendThree(service, 1)).toEqual({ calls: ['abc', 'bc', 'c'], error: undefined });
  },
);

test.each(Object.entries(services))(
  'a batch that %s never takes fails, and is not called sent',
  async (_, service) => {
    expect((await sendThree(service, 0)).error).toMatchObject({ code: service.code });
  },
);
