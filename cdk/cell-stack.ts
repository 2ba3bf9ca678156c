import { Duration, RemovalPolicy, Stack, type StackProps } from 'aws-cdk-lib';
import * as dynamodb from 'aws-cdk-lib/aws-dynamodb';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { Bundles } from '../src/build/bundles.ts';
import {
  eventPatterns,
  functionEnvironment,
  infrastructure,
  tableShape,
  type CellResources,
} from '../src/build/infrastructure.ts';

export interface CellStackProps extends StackProps {
  bundles: Bundles;
  /** Each gets a queue. */
  clusters: readonly string[];
}

/** How many invocations may work on one API server at once. */
const maxConcurrencyPerCluster = 5;

/** A cell's queues, tables, functions and rules. Nothing has a fixed name, so cells can share an account. */
export class CellStack extends Stack {
  constructor(scope: Construct, id: string, { bundles, clusters, ...props }: CellStackProps) {
    super(scope, id, props);
    const { ledger, registry } = this.#tables();
    const notifyQueue = this.#queue('Notify', false);
    const resources = {
      ledgerTable: ledger.tableName,
      registryTable: registry.tableName,
      notifyQueueUrl: notifyQueue.queue.queueUrl,
      notifyDeadLetterUrl: notifyQueue.deadLetters.queueUrl,
    };
    const reconcile = this.#function('reconcile', bundles.reconcile, resources);
    const notify = this.#function('notify', bundles.notify, resources);

    ledger.grantReadWriteData(reconcile);
    ledger.grantReadData(notify);
    for (const fn of [reconcile, notify]) {
      registry.grantReadData(fn);
      notifyQueue.queue.grantSendMessages(fn);
    }
    consume(notify, notifyQueue);
    for (const cluster of clusters) {
      const clusterQueue = this.#queue(`Cluster-${cluster}`, true);
      consume(reconcile, clusterQueue, maxConcurrencyPerCluster);
      for (const fn of [reconcile, notify]) clusterQueue.queue.grantSendMessages(fn);
    }

    for (const [name, { 'detail-type': detailType, ...pattern }] of Object.entries(eventPatterns)) {
      const target = new targets.SqsQueue(notifyQueue.queue, {
        deadLetterQueue: notifyQueue.deadLetters,
      });
      new events.Rule(this, name, { eventPattern: { ...pattern, detailType }, targets: [target] });
    }
  }

  #tables(): Record<'ledger' | 'registry', dynamodb.Table> {
    const { STRING, NUMBER } = dynamodb.AttributeType;
    const { dueIndex } = tableShape;
    const common = {
      partitionKey: { name: tableShape.partitionKey, type: STRING },
      sortKey: { name: tableShape.sortKey, type: STRING },
      billingMode: dynamodb.BillingMode.PAY_PER_REQUEST,
    };
    // The ledger is derived: a resync rebuilds it.
    const ledger = new dynamodb.Table(this, 'Ledger', {
      ...common,
      timeToLiveAttribute: tableShape.expiry,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    ledger.addGlobalSecondaryIndex({
      indexName: dueIndex.name,
      partitionKey: { name: dueIndex.partitionKey, type: STRING },
      sortKey: { name: dueIndex.sortKey, type: NUMBER },
    });
    const registry = new dynamodb.Table(this, 'Registry', {
      ...common,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN,
    });
    return { ledger, registry };
  }

  #queue(id: string, fifo: boolean): QueuePair {
    const { visibilitySeconds, maxReceiveCount, notifyMaxReceiveCount } = infrastructure;
    // EventBridge cannot send to a queue that is encrypted with the KMS key that AWS manages.
    const common = {
      encryption: sqs.QueueEncryption.SQS_MANAGED,
      enforceSSL: true,
      ...(fifo && { fifo }),
    };
    const deadLetters = new sqs.Queue(this, `${id}DeadLetters`, {
      ...common,
      retentionPeriod: Duration.days(14),
    });
    const queue = new sqs.Queue(this, `${id}Queue`, {
      ...common,
      visibilityTimeout: Duration.seconds(visibilitySeconds),
      deadLetterQueue: {
        queue: deadLetters,
        maxReceiveCount: fifo ? maxReceiveCount : notifyMaxReceiveCount,
      },
      ...(fifo && {
        deduplicationScope: sqs.DeduplicationScope.MESSAGE_GROUP,
        fifoThroughputLimit: sqs.FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
      }),
    });
    return { queue, deadLetters };
  }

  #function(name: string, bundle: string, resources: CellResources): lambda.Function {
    return new lambda.Function(this, name, {
      code: lambda.Code.fromAsset(bundle),
      handler: 'index.handler',
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      memorySize: infrastructure.memoryMiB,
      timeout: Duration.seconds(infrastructure.timeoutSeconds),
      environment: functionEnvironment(name, resources),
      logGroup: new logs.LogGroup(this, `${name}Logs`, { retention: logs.RetentionDays.ONE_MONTH }),
      // Timers are chains of messages to ourselves, which Lambda would cut at about sixteen.
      recursiveLoop: lambda.RecursiveLoop.ALLOW,
    });
  }
}

interface QueuePair {
  queue: sqs.Queue;
  deadLetters: sqs.Queue;
}

function consume(
  fn: lambda.Function,
  { queue, deadLetters }: QueuePair,
  maxConcurrency?: number,
): void {
  const { batchSize } = infrastructure;
  fn.addEventSource(
    new SqsEventSource(queue, { batchSize, maxConcurrency, reportBatchItemFailures: true }),
  );
  deadLetters.grantSendMessages(fn);
}
