import { RemovalPolicy, Validations } from 'aws-cdk-lib';
import * as dynamodb from 'aws-cdk-lib/aws-dynamodb';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { tableShape } from '../src/tools/build/infrastructure.ts';

export type Tables = Record<'ledger' | 'registry' | 'state', dynamodb.Table>;

const { STRING, NUMBER } = dynamodb.AttributeType;

export function createTables(scope: Construct, encryptionKey: kms.IKey | undefined): Tables {
  const common = {
    partitionKey: { name: tableShape.partitionKey, type: STRING },
    sortKey: { name: tableShape.sortKey, type: STRING },
    billingMode: dynamodb.BillingMode.PAY_PER_REQUEST,
    encryptionKey,
  };
  const ledger = new dynamodb.Table(scope, 'Ledger', {
    ...common,
    timeToLiveAttribute: tableShape.expiry,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const { name, partitionKey, sortKey } = tableShape.dueIndex;
  ledger.addGlobalSecondaryIndex({
    indexName: name,
    partitionKey: { name: partitionKey, type: STRING },
    sortKey: { name: sortKey, type: NUMBER },
  });
  Validations.of(ledger).acknowledge({
    id: 'AwsSolutions-DDB3',
    reason: 'The ledger is derived: a resync rebuilds it, and an old copy would be wrong.',
  });
  const durable = {
    ...common,
    pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  };
  const registry = new dynamodb.Table(scope, 'Registry', durable);
  return { ledger, registry, state: new dynamodb.Table(scope, 'State', durable) };
}
