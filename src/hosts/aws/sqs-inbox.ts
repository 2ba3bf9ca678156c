import { DeleteMessageBatchCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { maxBatchSize } from '../../shared/messages/queues.ts';
import { awsClientOptions, requestTimeoutMs } from '../../shared/util/aws-client.ts';
import type { Inbox } from '../process/link.ts';
import { sqsClient } from './sqs.ts';

/** SQS's longest. */
const longestWaitSeconds = 20;
/** A message that went to a process which was just stopping comes again after this. */
const inboxVisibilitySeconds = 15;

/** It is in the region that its URL names, or else in the process's. */
export function sqsInbox(QueueUrl: string, WaitTimeSeconds = longestWaitSeconds): Inbox {
  const region = /^https:\/\/sqs\.([a-z0-9-]+)\./.exec(QueueUrl)?.[1];
  const requestTimeout = requestTimeoutMs + WaitTimeSeconds * 1000;
  const sqs = sqsClient({
    region,
    requestHandler: { ...awsClientOptions.requestHandler, requestTimeout },
  });
  return {
    async receive(abortSignal) {
      const input = { QueueUrl, WaitTimeSeconds, MaxNumberOfMessages: maxBatchSize };
      const command = new ReceiveMessageCommand({
        ...input,
        VisibilityTimeout: inboxVisibilitySeconds,
      });
      const { Messages = [] } = await sqs.send(command, { abortSignal });
      return Messages.map(({ Body = '', ReceiptHandle = '' }) => ({
        body: Body,
        receipt: ReceiptHandle,
      }));
    },
    async delete(receipts) {
      const Entries = receipts.map((ReceiptHandle, index) => ({
        Id: String(index),
        ReceiptHandle,
      }));
      if (Entries.length > 0) await sqs.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
    },
  };
}
