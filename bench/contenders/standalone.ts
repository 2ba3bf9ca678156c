import type { LocalCluster } from '../../src/local/cell.ts';
import { untilIdle } from '../../src/local/installations.ts';
import type { Component } from '../../src/local/site.ts';
import type { Stack } from '../../src/local/stack.ts';
import { peakResidentMiB } from '../meters/processes.ts';
import { patienceMs } from '../observer.ts';
import type { Followed, Operator } from './contender.ts';
import { ownApi } from './outrigger.ts';

/** The chart's standalone Pod, in the first cluster. It takes change events from the queue that `notify` would. */
export class Standalone implements Operator {
  readonly name = 'standalone';
  readonly api = ownApi;
  readonly #stack: Stack;
  readonly #cluster: LocalCluster;

  constructor(stack: Stack) {
    const [cluster] = stack.clusters;
    if (!cluster) throw new RangeError('There is no cluster.');
    this.#stack = stack;
    this.#cluster = cluster;
  }

  get peakMiB(): number {
    return peakResidentMiB(this.#process.pid ?? NaN);
  }

  get #process(): Component {
    return this.#stack.component(`controller-${this.#cluster.name}`);
  }

  async start(): Promise<void> {
    const eventQueueUrl = this.#stack.notifyQueue.url;
    await this.#stack.move(this.#cluster, 'standalone', { eventQueueUrl });
    await this.idle();
  }

  async stop(): Promise<void> {
    await this.#stack.move(this.#cluster, 'lambda');
    await this.#stack.component(`watcher-${this.#cluster.name}`).stop();
  }

  pause(): Promise<void> {
    return this.#process.stop();
  }

  resume(): Promise<void> {
    return this.#process.start();
  }

  following<T>(_fleet: Followed, work: () => Promise<T>): Promise<T> {
    return work();
  }

  idle(): Promise<void> {
    const log = this.#stack.workspace.logOf(this.#process.name);
    const backlogs = (): Promise<number>[] => [this.#cluster.installation.backlog()];
    return untilIdle(this.#stack, backlogs, { timeoutMs: patienceMs, log });
  }
}
