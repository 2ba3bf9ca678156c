import {
  ChangeMessageVisibilityCommand,
  SendMessageBatchCommand,
  SQSClient,
  type SQSClientConfig,
} from '@aws-sdk/client-sqs';
import { busyClientOptions } from '../../shared/util/aws-client.ts';
import type { Queues } from '../../shared/messages/queues.ts';

export function sqsQueues(config: SQSClientConfig = {}): Queues {
  const sqs = new SQSClient({ ...busyClientOptions, useQueueUrlAsEndpoint: false, ...config });
  return {
    async send(url, batch) {
      const entries = batch.map((envelope, index) => ({
        Id: String(index),
        MessageBody: envelope.body,
        MessageGroupId: envelope.groupId,
        MessageDeduplicationId: envelope.deduplicationId,
        DelaySeconds: envelope.delaySeconds,
      }));
      const result = await sqs.send(
        new SendMessageBatchCommand({ QueueUrl: url, Entries: entries }),
      );
      const accepted = new Set(result.Successful?.map(({ Id }) => Number(Id)));
      return batch.filter((_, index) => !accepted.has(index));
    },

    async redeliver(QueueUrl, ReceiptHandle, seconds) {
      const VisibilityTimeout = Math.ceil(seconds);
      await sqs.send(
        new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout }),
      );
    },
  };
}
