import pLimit from 'p-limit';
import { chunks } from '../../shared/util/chunks.ts';
import { codedError } from '../../shared/util/errors.ts';
import type { System } from '../../shared/util/system.ts';
import { backOff, sleep } from '../../shared/util/waiting.ts';
import { fifoEnvelope, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { FanOut, NotifyMessage } from '../../shared/messages/notify-message.ts';
import { maxBatchSize, type Envelope, type Queues } from '../../shared/messages/queues.ts';
import type { RegistryEntry } from './tables/registry-entry.ts';

interface Sender extends System {
  queues: Queues;
  notifyQueueUrl: string;
}

export type FanOutRequest = Omit<FanOut, 'v' | 'type' | 'queueArn'>;

const maxAttempts = 3;

/** Sends a cluster's messages. Each call resolves only once the queue has accepted them all. */
export class Post {
  readonly #sender: Sender;
  readonly #cluster: RegistryEntry;

  constructor(sender: Sender, cluster: RegistryEntry) {
    this.#sender = sender;
    this.#cluster = cluster;
  }

  now(messages: readonly ClusterMessage[]): Promise<void> {
    const envelopes = messages.map((message) => fifoEnvelope(message, this.#sender.random));
    return sendAll(this.#sender, this.#cluster.queue.url, envelopes);
  }

  later(message: ClusterMessage, seconds: number): Promise<void> {
    if (seconds <= 0) return this.now([message]);
    const queueArn = this.#cluster.queue.arn;
    return sendToNotify(this.#sender, { v: 1, type: 'later', queueArn, message }, seconds);
  }

  fanOut(request: FanOutRequest, seconds = 0): Promise<void> {
    const queueArn = this.#cluster.queue.arn;
    return sendToNotify(this.#sender, { ...request, v: 1, type: 'fan-out', queueArn }, seconds);
  }
}

export function sendToNotify(
  sender: Sender,
  message: NotifyMessage,
  seconds: number,
): Promise<void> {
  const envelope = { body: JSON.stringify(message), delaySeconds: Math.ceil(seconds) };
  return sendAll(sender, sender.notifyQueueUrl, [envelope]);
}

export async function sendAll(
  { queues, clock, random }: Sender,
  url: string,
  envelopes: readonly Envelope[],
): Promise<void> {
  async function sendBatch(batch: Envelope[], attempt: number): Promise<void> {
    const refused = await queues.send(url, batch);
    if (refused.length === 0) return;
    if (attempt === maxAttempts) {
      throw codedError('BatchEntryFailed', 'The queue refused messages');
    }
    await sleep(clock, backOff(attempt, 100, 1000, random));
    await sendBatch(refused, attempt + 1);
  }
  await pLimit(5).map(chunks(envelopes, maxBatchSize), (batch) => sendBatch(batch, 1));
}
