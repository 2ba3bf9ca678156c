import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import middy, { type MiddyfiedHandler } from '@middy/core';
import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type { Delivery, Handler } from '../cell/queues.ts';
import { logger } from './telemetry.ts';

/** Enough to log that an invocation overran, which Lambda's own timeout would not let it. */
const timeoutEarlyInMillis = 250;

export function sqsHandler(handle: Handler): MiddyfiedHandler<SQSEvent, SQSBatchResponse> {
  return middy<SQSEvent, SQSBatchResponse>({ timeoutEarlyInMillis })
    .use(injectLambdaContext(logger, { logEvent: false }))
    .handler(async ({ Records }, context) => {
      const failed = await handle(Records.map(deliveryOf), context.getRemainingTimeInMillis());
      return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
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
