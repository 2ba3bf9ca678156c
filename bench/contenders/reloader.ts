import { randomUUID } from 'node:crypto';
import { SQS } from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import * as z from 'zod';
import { clientOptions } from '../../src/local/aws/account.ts';
import type { Stack } from '../../src/local/stack.ts';
import { adminOf } from '../fleet.ts';
import type { Followed } from './contender.ts';

const Rotation = z.object({
  'detail-type': z.literal('Secret Label Updated'),
  detail: z.object({ name: z.string() }),
});

/**
 * The peer's best case: takes the change events that `notify` would, and annotates the readers of each
 * key. It knows them beforehand, and acknowledges afterwards, so it adds one receive and one patch.
 */
export async function withReloader<T>(
  { front, notifyQueue: { url: QueueUrl } }: Stack,
  fleet: Followed,
  work: () => Promise<T>,
): Promise<T> {
  const sqs = new SQS(clientOptions(front.url, 'reloader'));
  const stop = new AbortController();

  async function annotateReaders(key: string): Promise<void> {
    const changes = { metadata: { annotations: { 'force-sync': randomUUID() } } };
    await pLimit(32).map(fleet.readersOf(key), ({ cluster, ref }) =>
      adminOf(cluster).patch(fleet.api.object, ref, changes, {}),
    );
  }

  async function keepReloading(): Promise<void> {
    while (!stop.signal.aborted) {
      const request = { QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 1 };
      const { Messages = [] } = await sqs.receiveMessage(request);
      const rotations = Messages.flatMap(
        ({ Body = '' }) => Rotation.safeParse(JSON.parse(Body)).data ?? [],
      );
      await Promise.all(rotations.map(({ detail }) => annotateReaders(detail.name)));
      const Entries = Messages.map(({ MessageId: Id, ReceiptHandle }) => ({ Id, ReceiptHandle }));
      if (Entries.length > 0) await sqs.deleteMessageBatch({ QueueUrl, Entries });
    }
  }

  // As many pollers as `notify` has.
  const pollers = [keepReloading(), keepReloading()];
  const [result] = await Promise.all([work().finally(() => stop.abort()), ...pollers]);
  return result;
}
