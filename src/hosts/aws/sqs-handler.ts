import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import middy, { type MiddyfiedHandler } from '@middy/core';
import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type { Delivery, Handler } from '../cell/queues.ts';
import { logger } from './telemetry.ts';
import { clusterOfAlias } from './worker-alias.ts';

/** Enough to log that an invocation overran, which Lambda's own timeout would not let it. */
const timeoutEarlyInMillis = 250;

/** Answers the worker of a cluster. */
export type WorkerHandler = (
  cluster: string,
  event: unknown,
  remainingMs: number,
) => Promise<object>;

/** What comes by a worker's alias is never taken for a queue's messages. */
export function sqsHandler(
  handle: Handler,
  handleWorker?: WorkerHandler,
): MiddyfiedHandler<SQSEvent, object> {
  return middy<SQSEvent, object>({ timeoutEarlyInMillis })
    .use(injectLambdaContext(logger, { logEvent: false }))
    .handler(async (event, context) => {
      const remainingMs = context.getRemainingTimeInMillis();
      const cluster = clusterOfAlias(context.invokedFunctionArn);
      if (cluster !== undefined) return (await handleWorker?.(cluster, event, remainingMs)) ?? {};
      const failed = await handle(event.Records.map(deliveryOf), remainingMs);
      const batchItemFailures = failed.map((itemIdentifier) => ({ itemIdentifier }));
      return { batchItemFailures } satisfies SQSBatchResponse;
    });
}

function deliveryOf({ attributes, ...record }: SQSRecord): Delivery {
  return {
    id: record.messageId,
    receipt: record.receiptHandle,
    body: record.body,
    queueArn: record.eventSourceARN,
    groupId: attributes.MessageGroupId,
    receiveCount: Number(attributes.ApproximateReceiveCount),
    sentAt: Number(attributes.SentTimestamp) || undefined,
  };
}
