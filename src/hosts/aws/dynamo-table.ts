import {
  DynamoDBClient,
  GetItemCommand,
  type AttributeValue,
  type BatchGetItemInput,
  type BatchGetItemOutput,
  type BatchWriteItemInput,
  type BatchWriteItemOutput,
  type DeleteItemInput,
  type GetItemInput,
  type GetItemOutput,
  type PutItemInput,
  type QueryInput,
  type QueryOutput,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import pLimit from 'p-limit';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { chunks } from '../../shared/util/chunks.ts';
import { errorName } from '../../shared/util/errors.ts';
import { tableShape, type Expectation, type Row, type Table } from '../cell/tables/table.ts';
import { jsonClient, type JsonCall } from './json-client.ts';
import { resendUntilAccepted } from './resend.ts';

type Item = Record<string, AttributeValue>;

/** No row has a binary attribute, so the SDK's types are also those of the wire. */
interface Actions {
  GetItem: [GetItemInput, GetItemOutput];
  BatchGetItem: [BatchGetItemInput, BatchGetItemOutput];
  Query: [QueryInput, QueryOutput];
  BatchWriteItem: [BatchWriteItemInput, BatchWriteItemOutput];
  PutItem: [PutItemInput, unknown];
  DeleteItem: [DeleteItemInput, unknown];
}

const dynamodb = { name: 'dynamodb', target: 'DynamoDB_20120810', command: GetItemCommand };
const maxBatchWrites = 25;
const maxBatchGets = 100;

export const itemOf = (fields: object): Item => marshall(fields, { removeUndefinedValues: true });
const rowOf = (item: Item): Row => unmarshall(item) as Row;

export const dynamoCall = (dynamo: DynamoDBClient): JsonCall => jsonClient(dynamo, dynamodb);

export function dynamoTable(name: string, dynamo = new DynamoDBClient(awsClientOptions)): Table {
  return tableOf(name, dynamoCall(dynamo));
}

function tableOf(TableName: string, client: JsonCall, signal?: AbortSignal): Table {
  const call = <A extends keyof Actions>(action: A, input: Actions[A][0]): Promise<Actions[A][1]> =>
    client(action, input, signal);

  async function writeBatch(writes: WriteRequest[]): Promise<WriteRequest[]> {
    const answer = await call('BatchWriteItem', { RequestItems: { [TableName]: writes } });
    return answer.UnprocessedItems?.[TableName] ?? [];
  }

  async function inBatches<T>(
    all: T[],
    size: number,
    send: (some: T[]) => Promise<T[]>,
  ): Promise<void> {
    const patience = { code: 'UnprocessedItems', retries: 4, signal };
    await pLimit(4).map(chunks(all, size), (batch) => resendUntilAccepted(batch, send, patience));
  }

  return {
    until: (end) => tableOf(TableName, client, end),

    async get(key) {
      const { Item } = await call('GetItem', { TableName, Key: itemOf(key), ConsistentRead: true });
      return Item && rowOf(Item);
    },

    async getAll(keys) {
      const rows: Row[] = [];
      await inBatches(keys.map(itemOf), maxBatchGets, async (Keys) => {
        const RequestItems = { [TableName]: { Keys, ConsistentRead: true } };
        const answer = await call('BatchGetItem', { RequestItems });
        rows.push(...(answer.Responses?.[TableName] ?? []).map(rowOf));
        return answer.UnprocessedKeys?.[TableName]?.Keys ?? [];
      });
      return rows;
    },

    async query(pk, { cursor, limit, mayLag } = {}) {
      const { Items = [], LastEvaluatedKey } = await call('Query', {
        TableName,
        ConsistentRead: !mayLag,
        KeyConditionExpression: 'pk = :pk',
        ExpressionAttributeValues: itemOf({ ':pk': pk }),
        ExclusiveStartKey: cursor === undefined ? undefined : itemOf({ pk, sk: cursor }),
        Limit: limit,
      });
      return { rows: Items.map(rowOf), cursor: LastEvaluatedKey?.sk?.S };
    },

    write(puts, deletes = []) {
      const writes = [
        ...puts.map((row) => ({ PutRequest: { Item: itemOf(row) } })),
        ...deletes.map((key) => ({ DeleteRequest: { Key: itemOf(key) } })),
      ];
      return inBatches<WriteRequest>(writes, maxBatchWrites, writeBatch);
    },

    putIf: (row, expectation) =>
      held(call('PutItem', { TableName, Item: itemOf(row), ...condition(expectation) })),

    deleteIf: (key, expectation) =>
      held(call('DeleteItem', { TableName, Key: itemOf(key), ...condition(expectation) })),

    async due(cluster, time, limit) {
      const { name, partitionKey, sortKey } = tableShape.dueIndex;
      const { Items = [] } = await call('Query', {
        TableName,
        IndexName: name,
        KeyConditionExpression: '#cluster = :cluster AND #due <= :time',
        ExpressionAttributeNames: { '#cluster': partitionKey, '#due': sortKey },
        ExpressionAttributeValues: itemOf({ ':cluster': cluster, ':time': time }),
        Limit: limit,
      });
      return Items.map(rowOf);
    },
  };
}

function condition(
  expectation: Expectation,
): Pick<PutItemInput, 'ConditionExpression' | `ExpressionAttribute${'Names' | 'Values'}`> {
  if (expectation === 'absent') return { ConditionExpression: 'attribute_not_exists(pk)' };
  if ('lacks' in expectation) {
    const ExpressionAttributeNames = { '#attribute': expectation.lacks };
    return { ConditionExpression: 'attribute_not_exists(#attribute)', ExpressionAttributeNames };
  }
  return {
    ConditionExpression: '#attribute = :value',
    ExpressionAttributeNames: { '#attribute': expectation.attribute },
    ExpressionAttributeValues: itemOf({ ':value': expectation.value }),
  };
}

/** Whether a write's condition held. */
export async function held(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (errorName(error) === 'ConditionalCheckFailedException') return false;
    throw error;
  }
}
