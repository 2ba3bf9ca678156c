import { Duration } from 'aws-cdk-lib';
import type * as kms from 'aws-cdk-lib/aws-kms';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { mappingSettings, type QueueSettings } from '../src/tools/build/infrastructure.ts';
import type { QueueNames } from '../src/tools/build/names.ts';

interface InboxProps {
  names: QueueNames;
  settings: QueueSettings;
  key: kms.IKey | undefined;
}

/** A queue that feeds a function, and its dead letters. */
export class Inbox extends Construct {
  readonly queue: sqs.Queue;
  readonly deadLetters: sqs.Queue;

  constructor(scope: Construct, id: string, { names, settings, key }: InboxProps) {
    super(scope, id);
    const { fifo, visibilitySeconds, maxReceiveCount, deadLetterDays } = settings;
    const common = {
      // Not the KMS key that AWS manages: neither EventBridge nor another account could send.
      ...(key ? { encryptionMasterKey: key } : { encryption: sqs.QueueEncryption.SQS_MANAGED }),
      ...(fifo && { fifo }),
      enforceSSL: true,
    };
    this.deadLetters = new sqs.Queue(this, 'DeadLetters', {
      ...common,
      queueName: names.deadLetters,
      retentionPeriod: Duration.days(deadLetterDays),
    });
    this.queue = new sqs.Queue(this, 'Queue', {
      ...common,
      queueName: names.queue,
      visibilityTimeout: Duration.seconds(visibilitySeconds),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount },
      ...(fifo && {
        deduplicationScope: sqs.DeduplicationScope.MESSAGE_GROUP,
        fifoThroughputLimit: sqs.FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
      }),
    });
  }

  /** The function's role must already allow it. */
  feed(target: lambda.IFunction, maxConcurrency: number): void {
    new lambda.EventSourceMapping(this, 'Mapping', {
      target,
      eventSourceArn: this.queue.queueArn,
      batchSize: mappingSettings.batchSize,
      reportBatchItemFailures: true,
      maxConcurrency,
    });
  }
}
