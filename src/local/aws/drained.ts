import { SQSClient } from '@aws-sdk/client-sqs';
import { queueDepth } from '../../hosts/aws/sqs.ts';
import { poll, type PollOptions } from '../polling.ts';
import type { ClientOptions } from './account.ts';

/** One look could fall between a write and the message that it causes. */
const looksInARow = 3;

/** Returns whether the queues ran empty, and stayed so, in time. */
export function drained(
  aws: ClientOptions,
  urls: readonly string[],
  patience: Pick<PollOptions, 'timeoutMs' | 'signal'>,
): Promise<boolean> {
  const sqs = new SQSClient(aws);
  let emptyLooks = 0;
  const hasStayedEmpty = async (): Promise<boolean> => {
    const depths = await Promise.all(urls.map((url) => queueDepth(sqs, url)));
    emptyLooks = depths.every((depth) => depth === 0) ? emptyLooks + 1 : 0;
    return emptyLooks === looksInARow;
  };
  return poll(hasStayedEmpty, { ...patience, everyMs: 100 });
}
