import {
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  type AttributeValue,
  type PutItemCommandInput,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import pLimit from 'p-limit';
import { busyClientOptions } from '../../shared/util/aws-client.ts';
import { chunks } from '../../shared/util/chunks.ts';
import { tableShape, type Expectation, type Row, type Table } from '../cell/tables/table.ts';
import { resendUntilAccepted } from './resend.ts';

type Item = Record<string, AttributeValue>;

const maxBatchWrites = 25;

const itemOf = (fields: object): Item => marshall(fields, { removeUndefinedValues: true });
const rowOf = (item: Item): Row => unmarshall(item) as Row;

/** Not by the document client, which builds a second middleware stack for each call. */
export function dynamoTable(
  TableName: string,
  dynamo = new DynamoDBClient(busyClientOptions),
  abortSignal?: AbortSignal,
): Table {
  const options = abortSignal && { abortSignal };

  async function writeBatch(writes: WriteRequest[]): Promise<WriteRequest[]> {
    const command = new BatchWriteItemCommand({ RequestItems: { [TableName]: writes } });
    return (await dynamo.send(command, options)).UnprocessedItems?.[TableName] ?? [];
  }

  return {
    until: (signal) => dynamoTable(TableName, dynamo, signal),

    async get(key) {
      const command = new GetItemCommand({ TableName, Key: itemOf(key), ConsistentRead: true });
      const { Item } = await dynamo.send(command, options);
      return Item && rowOf(Item);
    },

    async query(pk, { cursor, limit } = {}) {
      const command = new QueryCommand({
        TableName,
        ConsistentRead: true,
        KeyConditionExpression: 'pk = :pk',
        ExpressionAttributeValues: itemOf({ ':pk': pk }),
        ExclusiveStartKey: cursor === undefined ? undefined : itemOf({ pk, sk: cursor }),
        Limit: limit,
      });
      const { Items = [], LastEvaluatedKey } = await dynamo.send(command, options);
      return { rows: Items.map(rowOf), cursor: LastEvaluatedKey?.sk?.S };
    },

    async write(puts, deletes = []) {
      const writes = [
        ...puts.map((row) => ({ PutRequest: { Item: itemOf(row) } })),
        ...deletes.map((key) => ({ DeleteRequest: { Key: itemOf(key) } })),
      ];
      await pLimit(4).map(chunks(writes, maxBatchWrites), (batch) =>
        resendUntilAccepted(batch, writeBatch, {
          code: 'UnprocessedItems',
          retries: 4,
          signal: abortSignal,
        }),
      );
    },

    putIf(row, expectation) {
      const input = { TableName, Item: itemOf(row), ...condition(expectation) };
      return held(dynamo.send(new PutItemCommand(input), options));
    },

    deleteIf(key, expectation) {
      const input = { TableName, Key: itemOf(key), ...condition(expectation) };
      return held(dynamo.send(new DeleteItemCommand(input), options));
    },

    async due(cluster, time, limit) {
      const { name, partitionKey, sortKey } = tableShape.dueIndex;
      const command = new QueryCommand({
        TableName,
        IndexName: name,
        KeyConditionExpression: '#cluster = :cluster AND #due <= :time',
        ExpressionAttributeNames: { '#cluster': partitionKey, '#due': sortKey },
        ExpressionAttributeValues: itemOf({ ':cluster': cluster, ':time': time }),
        Limit: limit,
      });
      const { Items = [] } = await dynamo.send(command, options);
      return Items.map(rowOf);
    },
  };
}

function condition(
  expectation: Expectation,
): Pick<PutItemCommandInput, 'ConditionExpression' | `ExpressionAttribute${'Names' | 'Values'}`> {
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

async function held(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return false;
    throw error;
  }
}
