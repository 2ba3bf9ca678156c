import type { Delivery, Handler } from '../../src/hosts/cell/queues.ts';
import type { MemoryQueue } from '../../src/hosts/memory/queue.ts';
import { functionSettings, mappingSettings } from '../../src/tools/build/infrastructure.ts';
import { Process } from './process.ts';
import type { World } from './world.ts';

interface Sandbox {
  process: Process;
  handle: Handler;
}

const timeoutMs = functionSettings.timeoutSeconds * 1000;
const concurrency = 3;

/** A function and its event source mapping. */
export class Lambda {
  readonly #world: World;
  readonly #queue: MemoryQueue;
  readonly #start: (process: Process) => Handler;
  readonly #all: Process[] = [];
  readonly #idle: Sandbox[] = [];
  #running = 0;

  constructor(world: World, queue: MemoryQueue, start: (process: Process) => Handler) {
    this.#world = world;
    this.#queue = queue;
    this.#start = start;
    queue.onWork = () => this.#poll();
  }

  kill(): void {
    for (const process of this.#all) process.kill();
  }

  #poll(): void {
    while (this.#running < concurrency) {
      const batch = this.#queue.receive(mappingSettings.batchSize);
      if (batch.length === 0) return;
      this.#invoke(batch);
    }
  }

  #invoke(batch: Delivery[]): void {
    const { time, weather } = this.#world;
    const sandbox = this.#sandbox();
    const end = (): void => {
      this.#running--;
      this.#poll();
    };
    this.#running++;
    const cancel = time.after(timeoutMs, () => {
      sandbox.process.kill();
      end();
    });
    if (weather.hits('visibility runs out early')) {
      for (const { receipt } of batch) this.#queue.redeliver(receipt, 0.02);
    }
    void sandbox.handle(batch, timeoutMs).then((failed) => {
      if (!sandbox.process.isAlive) return;
      cancel();
      this.#idle.push(sandbox);
      const done = weather.hits('messages come twice')
        ? []
        : batch.filter(({ id }) => !failed.includes(id));
      for (const { receipt } of done) this.#queue.delete(receipt);
      end();
    });
  }

  #sandbox(): Sandbox {
    const warm = this.#idle.pop();
    if (warm) return warm.process.isAlive ? warm : this.#sandbox();
    const process = new Process(
      this.#world,
      `${this.#queue.arn === 'cluster' ? 'reconcile' : this.#queue.arn}-${this.#all.length}`,
    );
    this.#all.push(process);
    return { process, handle: this.#start(process) };
  }
}
