import { backOff } from '../host/waiting.ts';
import { loggable } from '../kube/errors.ts';
import type { Transport } from '../kube/transport.ts';
import { ClusterMessage, subjectOf } from '../messages/cluster-message.ts';
import type { App } from './app.ts';
import { scopeOf, type Cell, type Scope } from './cell.ts';
import { startDeadline, type Deadline } from './deadline.ts';
import { deadLetter, jsonOf, unfinished, withFollowers, type Delivery } from './delivery.ts';
import { dispatch } from './dispatch.ts';
import type { RegistryEntry } from './registry/entry.ts';
import { Registry } from './registry/registry.ts';

export type Connect = (cluster: RegistryEntry) => Transport;

interface Received extends Delivery {
  message: ClusterMessage;
}

/** The `reconcile` function, less Lambda. */
export class Reconciler {
  readonly #cell: Cell;
  readonly #app: App;
  readonly #connect: Connect;
  readonly #registry: Registry;

  constructor(cell: Cell, app: App, connect: Connect) {
    this.#cell = cell;
    this.#app = app;
    this.#connect = connect;
    this.#registry = new Registry(cell.registryTable, cell.log);
  }

  /** Handles one batch from one cluster's queue. Returns the ids of what must be delivered again. */
  async handle(batch: readonly Delivery[], remainingMs: number): Promise<string[]> {
    const { clock, settings } = this.#cell;
    if (!batch[0]) return [];
    const deadline = startDeadline(clock, remainingMs, settings.reserveSeconds * 1000);
    try {
      // The queue is the only proof of which cluster spoke.
      const { queueArn } = batch[0];
      const cluster = await this.#registry.ofQueue(queueArn);
      if (!cluster) throw new Error(`No cluster in the registry has the queue ${queueArn}`);
      return await this.#handleFrom(scopeOf(this.#cell, cluster), batch, deadline);
    } finally {
      deadline.cancel();
    }
  }

  async #handleFrom(
    scope: Scope,
    batch: readonly Delivery[],
    deadline: Deadline,
  ): Promise<string[]> {
    const cell = this.#cell;
    const received: Received[] = [];
    const work: Promise<string[]>[] = [];
    for (const delivery of batch) {
      const message = ClusterMessage.safeParse(jsonOf(delivery)).data;
      const discard = (): Promise<void> =>
        deadLetter(cell, scope.cluster.queue.deadLetterUrl, delivery);
      if (message) received.push({ ...delivery, message });
      else work.push(unfinished(cell, [delivery], discard));
    }
    for (const group of Map.groupBy(received, ({ message }) => subjectOf(message)).values()) {
      work.push(unfinished(cell, group, () => this.#handleSubject(scope, group, deadline)));
    }
    return withFollowers(batch, (await Promise.all(work)).flat());
  }

  async #handleSubject(scope: Scope, group: Received[], deadline: Deadline): Promise<void> {
    const messages = group.map(({ message }) => message);
    const interrupted = group.some(
      ({ receiveCount, message }) => receiveCount > 1 || message.attempt,
    );
    try {
      const transport = this.#connect(scope.cluster);
      await dispatch(scope, { app: this.#app, messages, interrupted, transport, deadline });
    } catch (error) {
      scope.log.warn('Putting messages off', loggable(error));
      await Promise.all(messages.map((message) => defer(scope, message)));
    }
  }
}

/** Returned to its queue, a message would block its group. A delayed copy blocks nothing. */
async function defer(
  { post, settings, random, metrics }: Scope,
  message: ClusterMessage,
): Promise<void> {
  const attempt = (message.attempt ?? 0) + 1;
  const seconds = backOff(
    attempt,
    settings.firstRetrySeconds,
    settings.longestRetrySeconds,
    random,
  );
  await post.later({ ...message, attempt }, seconds);
  metrics.count('deferrals_total');
}
