import { setTimeout } from 'node:timers/promises';
import type { Message, ReceiveMessageResult } from '@aws-sdk/client-sqs';
import * as z from 'zod';
import { sqsCall, sqsClient } from '../../hosts/aws/sqs.ts';
import { mappingSettings } from '../../tools/build/infrastructure.ts';
import { region, type ClientOptions } from '../aws/account.ts';
import type { Queue } from '../aws/resources.ts';
import { poll } from '../polling.ts';
import type { Component } from '../site.ts';
import type { LocalFunction } from './function.ts';
import type { Reply } from './sandbox-main.ts';

/** As much as a laptop gains from. */
const concurrency = mappingSettings.concurrency.least;
const mostWarmSandboxes = 4;
const pauseAfterErrorMs = 100;
const noTimeout = 0;
const acknowledgeTimeoutMs = 10_000;

const BatchResponse = z
  .object({ batchItemFailures: z.array(z.object({ itemIdentifier: z.string() })).nullish() })
  .nullish();

/** Feeds a function from its queues. Stopping it lets the invocations under way finish. */
export function eventSources(
  fn: LocalFunction,
  queues: readonly Queue[],
  aws: ClientOptions,
  isMapped: (queue: Queue) => boolean = () => true,
): Component {
  // A poll is short and never cut off: the queue would hand its messages to the dead connection.
  const sqs = sqsCall(sqsClient(aws), noTimeout);
  let running: { stop: AbortController; pollers: Promise<void>[] } | undefined;

  async function deliver(queue: Queue): Promise<void> {
    const { Messages = [] } = (await sqs('ReceiveMessage', {
      QueueUrl: queue.url,
      MaxNumberOfMessages: mappingSettings.batchSize,
      WaitTimeSeconds: 1,
      MessageSystemAttributeNames: ['All'],
    })) as ReceiveMessageResult;
    if (Messages.length === 0) return;
    const reply = await fn.invoke({ Records: Messages.map((message) => recordOf(message, queue)) });
    const Entries = succeeded(Messages, reply).map(({ MessageId: Id, ReceiptHandle }) => ({
      Id,
      ReceiptHandle,
    }));
    if (Entries.length === 0) return;
    // Given up at once, a short outage would block these groups for a whole visibility timeout.
    const acknowledge = async (): Promise<boolean> =>
      Boolean(await sqs('DeleteMessageBatch', { QueueUrl: queue.url, Entries }));
    await poll(acknowledge, { timeoutMs: acknowledgeTimeoutMs, everyMs: pauseAfterErrorMs });
  }

  async function keepDelivering(queue: Queue, stop: AbortSignal): Promise<void> {
    const pause = (): Promise<void> => setTimeout(pauseAfterErrorMs);
    while (!stop.aborted) await (isMapped(queue) ? deliver(queue).catch(pause) : pause());
  }

  return {
    name: fn.name,
    async start() {
      if (running) return;
      await fn.warmUp(Math.min(queues.length * concurrency, mostWarmSandboxes));
      const stop = new AbortController();
      const pollers = queues.flatMap((queue) =>
        Array.from({ length: concurrency }, () => keepDelivering(queue, stop.signal)),
      );
      running = { stop, pollers };
    },
    async stop() {
      running?.stop.abort();
      await Promise.all(running?.pollers ?? []);
      running = undefined;
      await fn.kill();
    },
  };
}

function recordOf(message: Message, queue: Queue): object {
  return {
    messageId: message.MessageId,
    receiptHandle: message.ReceiptHandle,
    body: message.Body,
    md5OfBody: message.MD5OfBody,
    attributes: message.Attributes,
    messageAttributes: {},
    eventSource: 'aws:sqs',
    eventSourceARN: queue.arn,
    awsRegion: region,
  };
}

/** An error, a malformed response or an unknown id fails the whole batch. */
function succeeded(messages: Message[], reply: Reply): Message[] {
  const response = reply.ok ? BatchResponse.safeParse(reply.result) : undefined;
  if (!response?.success) return [];
  const failed = (response.data?.batchItemFailures ?? []).map(
    ({ itemIdentifier }) => itemIdentifier,
  );
  if (!failed.every((id) => messages.some(({ MessageId }) => MessageId === id))) return [];
  return messages.filter(({ MessageId = '' }) => !failed.includes(MessageId));
}
