import { randomBytes } from 'node:crypto';
import type { Cluster } from '../../shared/kit/cluster.ts';
import type { Metrics } from '../../shared/runtime/ports.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import type { Clock, Log, Random, System } from '../../shared/util/system.ts';
import type { Cell } from '../cell/cell.ts';
import { queueSettings, type Queues } from '../cell/queues.ts';
import type { RegistryEntry } from '../cell/tables/registry-entry.ts';
import { MemoryQueue } from './queue.ts';
import { MemoryTable } from './table.ts';

const ignore = (): void => undefined;

/** A cell in one process's memory. A queue goes by its name, which is also its URL and its ARN. */
export class MemoryCell implements Cell {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Log;
  readonly settings: Settings;
  readonly metrics: Metrics = { reconciled: ignore, heartbeat: ignore, count: ignore };
  readonly ledgerTable = new MemoryTable();
  readonly registryTable = new MemoryTable();
  readonly stateTable = new MemoryTable();
  readonly notifyQueue = { url: 'notify', deadLetterUrl: 'dead-letters' };
  readonly queues: Queues = {
    send: (url, envelopes) =>
      Promise.try(() => envelopes.forEach((each) => this.queue(url).send(each))),
    redeliver: (url, receipt, seconds) =>
      Promise.try(() => this.queue(url).redeliver(receipt, seconds)),
  };
  readonly #queues = new Map<string, MemoryQueue>();

  constructor({ clock, random, log }: System, settings = Settings.parse({})) {
    this.clock = clock;
    this.random = random;
    this.log = log;
    this.settings = settings;
  }

  queue(name: string): MemoryQueue {
    const kind = Object.values(this.notifyQueue).includes(name) ? 'notify' : 'cluster';
    const queue = this.#queues.get(name) ?? new MemoryQueue(name, queueSettings[kind], this.clock);
    this.#queues.set(name, queue);
    return queue;
  }
}

/** The registry entry of a cluster in a memory cell. */
export function memoryEntry(cluster: Cluster): RegistryEntry {
  const { name } = cluster;
  return {
    ...cluster,
    v: 1,
    digestKey: randomBytes(32).toString('hex'),
    lease: { namespace: 'default', name: 'outrigger' },
    queue: { arn: name, url: name, deadLetterUrl: 'dead-letters' },
    access: { type: 'eks', clusterName: name, roleArn: '', region: '' },
  };
}
