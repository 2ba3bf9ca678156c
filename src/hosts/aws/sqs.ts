import {
  ChangeMessageVisibilityCommand,
  GetQueueAttributesCommand,
  SendMessageBatchCommand,
  SQSClient,
  type SendMessageBatchResult,
  type SQSClientConfig,
} from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import { maxBatchSize, type SendBatch } from '../../shared/messages/queues.ts';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { chunks } from '../../shared/util/chunks.ts';
import type { Queues } from '../cell/queues.ts';
import { jsonClient, type JsonCall } from './json-client.ts';
import { resendUntilAccepted } from './resend.ts';

export function sqsClient(config: SQSClientConfig = {}): SQSClient {
  return new SQSClient({ ...awsClientOptions, useQueueUrlAsEndpoint: false, ...config });
}

export function sqsCall(sqs: SQSClient, timeoutMs?: number): JsonCall {
  const service = { name: 'sqs', target: 'AmazonSQS', command: SendMessageBatchCommand };
  return jsonClient(sqs, service, timeoutMs);
}

/** Returns what gives the sender for each queue. */
export function sqsSenders(sqs: SQSClient): (url: string) => SendBatch {
  const call = sqsCall(sqs);
  return (QueueUrl) => async (batch) => {
    const Entries = batch.map((envelope, index) => ({
      Id: String(index),
      MessageBody: envelope.body,
      MessageGroupId: envelope.groupId,
      MessageDeduplicationId: envelope.deduplicationId,
      DelaySeconds: envelope.delaySeconds,
    }));
    const result = (await call('SendMessageBatch', {
      QueueUrl,
      Entries,
    })) as SendMessageBatchResult;
    const accepted = new Set(result.Successful?.map(({ Id }) => Number(Id)));
    return batch.filter((_, index) => !accepted.has(index));
  };
}

/** The messages that are waiting or being handled. Those with a delay still to run do not count. */
export async function queueDepth(sqs: SQSClient, QueueUrl: string): Promise<number> {
  const query = new GetQueueAttributesCommand({
    QueueUrl,
    AttributeNames: ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'],
  });
  const { Attributes = {} } = await sqs.send(query);
  return Object.values(Attributes).reduce((sum, count) => sum + Number(count), 0);
}

export function sqsQueues(config: SQSClientConfig = {}): Queues {
  const sqs = sqsClient(config);
  const senderOf = sqsSenders(sqs);
  return {
    async send(url, envelopes) {
      await pLimit(5).map(chunks(envelopes, maxBatchSize), (batch) =>
        resendUntilAccepted(batch, senderOf(url), { code: 'BatchEntryFailed', retries: 3 }),
      );
    },

    async redeliver(QueueUrl, ReceiptHandle, seconds) {
      const VisibilityTimeout = Math.ceil(seconds);
      await sqs.send(
        new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout }),
      );
    },
  };
}
