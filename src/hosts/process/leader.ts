import type { App } from '../../shared/kit/declarations.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loggable } from '../../shared/kube/errors.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import type { ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { SendBatch } from '../../shared/messages/queues.ts';
import type { WatchedKind } from '../../shared/messages/watch-list.ts';
import type { ClusterLease, RecordStore } from '../../shared/runtime/ports.ts';
import type { Answer } from '../../shared/runtime/reporting/answers.ts';
import { Runtime } from '../../shared/runtime/runtime.ts';
import { sleep } from '../../shared/util/waiting.ts';
import type { WatcherSettings } from '../../watcher/settings.ts';
import { Watcher } from '../../watcher/watcher.ts';
import { consumer, type Serve } from '../cell/consumer.ts';
import { fenced, notTheHolder } from '../cell/fence.ts';
import { notifier, type ReadChanges } from '../cell/notifier.ts';
import { mirrored, RecordMirror, restoreRecords, type Mirror } from '../mirror/records.ts';
import { ProcessCell, type CellParts } from './cell.ts';
import type { Election } from './election.ts';
import type { Link, Term } from './link.ts';
import { Poller } from './poller.ts';
import { retrying } from './retrying.ts';

export interface LeaderParts extends CellParts {
  app: App;
  readChanges: ReadChanges;
  kinds: readonly WatchedKind[];
  watcherSettings: WatcherSettings;
  transport: Transport;
  election: Election;
  /** How many batches may run at once. */
  concurrency: number;
}

/** At this depth the watches stop reading, until the reconciles have caught up. */
const mostWaiting = 20_000;
const sweepMs = 3_600_000;

/** Serves a cluster for one term: the watcher, the queues and the controllers, in one process. */
export class Leader {
  readonly cell: ProcessCell;
  readonly watcher: Watcher;
  readonly #parts: LeaderParts;
  readonly #link: Link;
  readonly #term: Term;
  readonly #records = new RecordMirror();
  #poller: Poller | undefined;

  constructor(parts: LeaderParts, link: Link) {
    const { election } = parts;
    const { log = parts.log, metrics = parts.metrics } = link;
    this.#parts = parts;
    this.#link = link;
    this.cell = new ProcessCell({ ...parts, log, metrics });
    const transport = fenced(parts.transport, () => {
      if (!election.held) throw notTheHolder();
    });
    const kube = new KubeClient(transport, new AbortController().signal);
    this.#term = {
      cell: this.cell,
      transport,
      kube,
      receive: (messages) => this.#receive(messages),
    };
    const { work } = this.cell;
    const send: SendBatch = (batch) =>
      work.depth < mostWaiting
        ? this.cell.queues.send(work.arn, batch).then(() => [])
        : Promise.resolve(batch);
    this.watcher = new Watcher({ ...parts, log, settings: parts.watcherSettings, send });
  }

  /** What keeps it from serving. Empty when all is well. */
  get faults(): string[] {
    return this.#poller ? this.watcher.faults : ['no settings yet: see the log'];
  }

  async serve(end: AbortSignal): Promise<void> {
    const { cell } = this;
    const { app, readChanges, concurrency } = this.#parts;
    const [link, term] = [this.#link, this.#term];
    await retrying(cell, 'Cannot start', end, async () => {
      await link.start(term);
      await restoreRecords(this.#mirror, this.#mirrored(cell.host.state));
    });
    if (end.aborted) return;

    const runtime = new Runtime(app, link.extensions);
    const handle = consumer(cell, runtime, () => term.transport, this.#serving());
    this.#poller = new Poller(cell.work, handle, concurrency);
    const notifying = new Poller(cell.notify, notifier(cell, readChanges), concurrency);
    cell.log.info('Serving', { cluster: cell.entry.name });
    await Promise.all([this.watcher.run(end), link.run(term, end), this.#sweep(end)]);

    // What is still waiting is found by the next leader's audit.
    await Promise.all([this.#poller.stop(), notifying.stop()]);
    for (const queue of [cell.work, cell.notify]) queue.purge();
    await link.close?.();
  }

  #serving(): Serve {
    const [link, term] = [this.#link, this.#term];
    const lease: ClusterLease = {
      rival: () => Promise.resolve(undefined),
      renew: async () => {
        await this.#records
          .repair(this.#mirror)
          .catch((error: unknown) => this.cell.log.warn('Cannot keep the mirror', loggable(error)));
        return this.#parts.election.held?.metadata;
      },
      // The watcher hands over every event, as that costs nothing here.
      publishInterest: () => Promise.resolve(),
    };
    return (own, transport) => {
      const host = {
        ...own,
        state: this.#mirrored(own.state),
        derived: this.#answering(own.derived),
      };
      return { host: link.adapt(host, term), transport, lease };
    };
  }

  get #mirror(): Mirror {
    const { lease, entry } = this.cell;
    return { kube: this.#term.kube, lease, digestKey: entry.digestKey };
  }

  #mirrored(state: RecordStore): RecordStore {
    return mirrored(state, this.#records.saver(this.#mirror));
  }

  /** Nobody outside can read the process's memory. */
  #answering(derived: RecordStore): RecordStore {
    return {
      collection: (schema, type, owner) => {
        const records = derived.collection(schema, type, owner);
        if (type !== 'answers') return records;
        return {
          ...records,
          put: (...answer) => this.#link.answer(this.#term, owner ?? '', ...answer),
        };
      },
    };
  }

  async #receive(messages: readonly ClusterMessage[]): Promise<void> {
    for (const message of messages) {
      if (message.type === 'barrier') void this.#passBarrier(message.request);
      // One from a watcher that is left over says nothing of this process.
      else if (message.type !== 'heartbeat') await this.cell.receive(message);
    }
  }

  async #passBarrier(request: string): Promise<void> {
    await this.#poller?.outlast();
    await this.#link.answer(this.#term, request, '-', passed).catch(() => undefined);
  }

  async #sweep(end: AbortSignal): Promise<void> {
    while (!end.aborted) {
      await sleep(this.cell.clock, sweepMs, end);
      this.cell.sweep();
    }
  }
}

const passed: Answer = {
  state: 'ready',
  reason: 'Passed',
  message: 'No earlier reconcile is running.',
  of: 1,
};
