import { maxBatchSize } from '../../shared/messages/queues.ts';
import { invocationSeconds, type Delivery, type Handler } from '../cell/queues.ts';
import type { MemoryQueue } from '../memory/queue.ts';

/** Nothing of a batch that has returned is still running, so there is no need to wait as SQS does. */
const redeliverySeconds = 5;

/** Feeds a handler from a queue, as Lambda does. */
export class Poller {
  readonly #queue: MemoryQueue;
  readonly #handle: Handler;
  readonly #running = new Set<Promise<void>>();
  #concurrency: number;

  constructor(queue: MemoryQueue, handle: Handler, concurrency: number) {
    this.#queue = queue;
    this.#handle = handle;
    this.#concurrency = concurrency;
    queue.onWork = () => this.#poll();
    this.#poll();
  }

  /** Resolves once the batches that are running now have ended. */
  async outlast(): Promise<void> {
    await Promise.all(this.#running);
  }

  stop(): Promise<void> {
    this.#concurrency = 0;
    return this.outlast();
  }

  #poll(): void {
    while (this.#running.size < this.#concurrency) {
      const batch = this.#queue.receive(maxBatchSize);
      if (batch.length === 0) return;
      const running = this.#run(batch).finally(() => {
        this.#running.delete(running);
        this.#poll();
      });
      this.#running.add(running);
    }
  }

  async #run(batch: Delivery[]): Promise<void> {
    // A handler may send to this very queue, and must not be called again before it counts as running.
    await Promise.resolve();
    const failed = await this.#handle(batch, invocationSeconds * 1000).catch(() =>
      batch.map(({ id }) => id),
    );
    for (const { id, receipt } of batch) {
      if (failed.includes(id)) this.#queue.redeliver(receipt, redeliverySeconds);
      else this.#queue.delete(receipt);
    }
  }
}
