import pLimit from 'p-limit';
import { finishAll } from '../host/waiting.ts';
import { NotifyMessage } from '../messages/notify-message.ts';
import { scopeOf, type Cell } from './cell.ts';
import { deadLetter, jsonOf, unfinished, type Delivery } from './delivery.ts';
import { fanOut } from './fan-out.ts';
import { Registry } from './registry/registry.ts';
import { retrySeconds } from './settings.ts';
import type { SourceChange } from './source.ts';
import { sourceTopic } from './topics.ts';

/** Returns what an event says has changed, or undefined if it is no backend's event. */
export type ReadChanges = (event: unknown) => SourceChange[] | undefined;

/** The `notify` function, less Lambda. */
export class Notifier {
  readonly #cell: Cell;
  readonly #readChanges: ReadChanges;
  readonly #deadLetterUrl: string;
  readonly #registry: Registry;

  constructor(cell: Cell, readChanges: ReadChanges, deadLetterUrl: string) {
    this.#cell = cell;
    this.#readChanges = readChanges;
    this.#deadLetterUrl = deadLetterUrl;
    this.#registry = new Registry(cell.registryTable, cell.log);
  }

  /** Returns the ids of what must be delivered again. The queue has no order, so that blocks nothing. */
  async handle(batch: readonly Delivery[]): Promise<string[]> {
    const cell = this.#cell;
    const work = batch.map(async (delivery) => {
      const failed = await unfinished(cell, [delivery], () => this.#handleOne(delivery));
      if (failed.length === 0) return [];
      const seconds = retrySeconds(cell, delivery.receiveCount);
      // If this fails too, the visibility timeout brings the message back.
      await cell.queues
        .redeliver(cell.notifyQueueUrl, delivery.receipt, seconds)
        .catch(() => undefined);
      return failed;
    });
    return (await Promise.all(work)).flat();
  }

  async #handleOne(delivery: Delivery): Promise<void> {
    const body = jsonOf(delivery);
    const message = NotifyMessage.safeParse(body).data;
    if (message) return this.#forward(message);
    const changes = this.#readChanges(body);
    if (!changes) return deadLetter(this.#cell, this.#deadLetterUrl, delivery);
    for (const change of changes) await this.#announce(change);
  }

  async #forward(message: NotifyMessage): Promise<void> {
    const cluster = await this.#registry.ofQueue(message.queueArn);
    if (!cluster) {
      this.#cell.log.warn('Dropped a message for an unknown cluster', {
        queueArn: message.queueArn,
      });
      return;
    }
    const scope = scopeOf(this.#cell, cluster);
    if (message.type === 'later') await scope.post.now([message.message]);
    else await fanOut(scope, message);
  }

  async #announce({ location, version, mayLag }: SourceChange): Promise<void> {
    const { settings, log, metrics } = this.#cell;
    const request = { topic: sourceTopic(location), version };
    const limit = pLimit(10);
    const work = (await this.#registry.all()).map((cluster) =>
      limit(async () => {
        const scope = scopeOf(this.#cell, cluster);
        const hasReaders = await fanOut(scope, request);
        if (hasReaders && mayLag) await scope.post.fanOut(request, settings.recheckSeconds);
      }),
    );
    await finishAll(work);
    log.info('A source has changed', { source: location });
    metrics.count('changes_total');
  }
}
