import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import type { UpdateEntry } from '../cell/cell.ts';
import { registryKey } from '../cell/tables/registry-entry.ts';
import { dynamoCall, held, itemOf } from './dynamo-table.ts';

/** It names only the attributes that it sets, as IAM lets neither people nor `reconcile` write any other. */
export function entryUpdater(TableName: string, dynamo?: DynamoDBClient): UpdateEntry {
  return ({ name, ordersSerial: last }, changes) => {
    const set = Object.entries({ ...changes, ordersSerial: (last ?? 0) + 1 });
    const values = Object.fromEntries(set.map(([field, value]) => [`:${field}`, value]));
    return held(
      dynamoCall(dynamo ?? new DynamoDBClient(awsClientOptions))('UpdateItem', {
        TableName,
        Key: itemOf(registryKey(name)),
        UpdateExpression: `SET ${set.map(([field]) => `${field} = :${field}`).join(', ')}`,
        ConditionExpression:
          last === undefined
            ? 'attribute_exists(pk) AND attribute_not_exists(ordersSerial)'
            : 'ordersSerial = :last',
        ExpressionAttributeValues: itemOf({ ...values, ':last': last }),
        ReturnValues: 'NONE',
      }),
    );
  };
}
