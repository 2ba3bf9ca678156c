import { EventEmitter, once } from 'node:events';
import { LRUCache } from 'lru-cache';
import {
  audits,
  changes,
  fifoEnvelope,
  subjectOf,
  type Changed,
  type ClusterMessage,
} from '../shared/messages/cluster-message.ts';
import { maxBatchSize, type SendBatch } from '../shared/messages/queues.ts';
import { errorName } from '../shared/util/errors.ts';
import type { System } from '../shared/util/system.ts';
import { retrySeconds, sleep } from '../shared/util/waiting.ts';
import type { WatcherSettings } from './settings.ts';

/** Holds each message until the queue has accepted it: one for each subject, and only so many. */
export class Outbox {
  sent = 0;
  failedSends = 0;
  /** Sends in a row of which nothing was accepted. */
  failures = 0;
  readonly #host: System;
  readonly #settings: WatcherSettings;
  readonly #send: SendBatch;
  readonly #ready = new Map<string, ClusterMessage>();
  readonly #held = new Map<string, { message: ClusterMessage; cancel: () => void }>();
  /** For each busy subject, when its allowance of messages will be whole again. */
  readonly #churn: LRUCache<string, number>;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #sending = 0;
  #closed = false;

  constructor(host: System, settings: WatcherSettings, send: SendBatch) {
    this.#host = host;
    this.#settings = settings;
    this.#send = send;
    this.#churn = new LRUCache({ max: settings.outboxSize });
  }

  get size(): number {
    return this.#ready.size + this.#held.size + this.#sending;
  }

  /** Resolves once the message is held. While the outbox is full, that holds up the caller's watch. */
  async add(message: Changed, signal: AbortSignal): Promise<void> {
    const subject = subjectOf(message);
    const isNew = (): boolean => !this.#ready.has(subject) && !this.#held.has(subject);
    while (isNew() && this.size >= this.#settings.outboxSize) {
      await once(this.#events, 'room', { signal });
    }
    const delay = isNew() ? this.#churnDelay(subject) : 0;
    if (delay > 0) {
      const cancel = this.#host.clock.after(delay, () => this.#release(subject));
      this.#held.set(subject, { message, cancel });
    } else this.put(message);
  }

  /** Takes a message even when full. */
  put(message: ClusterMessage): void {
    const subject = subjectOf(message);
    const held = this.#held.get(subject);
    if (held) held.message = merge(held.message, message);
    else this.#ready.set(subject, merge(this.#ready.get(subject), message));
    this.#events.emit('work');
  }

  /** Lets `run` end once everything is sent. */
  close(): void {
    this.#closed = true;
    for (const subject of this.#held.keys()) this.#release(subject);
    this.#events.emit('work');
  }

  /** Sends until it is closed and empty, or told to give up. */
  async run(giveUp: AbortSignal): Promise<void> {
    const { clock, random } = this.#host;
    const retrier = { settings: this.#settings, random };
    while (!giveUp.aborted && !(this.#closed && this.size === 0)) {
      if (this.#ready.size === 0) await once(this.#events, 'work');
      else if (await this.#sendBatch()) await this.#gather(giveUp);
      else await sleep(clock, retrySeconds(retrier, ++this.failures) * 1000, giveUp);
    }
  }

  /** The first event after a lull goes at once. Those on its heels go together, in fewer calls. */
  async #gather(giveUp: AbortSignal): Promise<void> {
    this.failures = 0;
    if (this.#closed || this.#ready.size >= maxBatchSize) return;
    await sleep(this.#host.clock, this.#settings.gatherSeconds * 1000, giveUp);
  }

  /** Returns whether anything was accepted. */
  async #sendBatch(): Promise<boolean> {
    const messages = this.#ready.values().take(maxBatchSize).toArray();
    const batch = new Map(
      messages.map((message) => [fifoEnvelope(message, this.#host.random), message]),
    );
    for (const message of messages) this.#ready.delete(subjectOf(message));
    this.#sending = messages.length;
    const envelopes = [...batch.keys()];
    const refused = await this.#send(envelopes).catch((error: unknown) => {
      this.#host.log.warn('Cannot send to the queue', {
        cause: errorName(error),
        waiting: this.size,
      });
      return envelopes;
    });
    this.#sending = 0;
    for (const [envelope, message] of batch) if (refused.includes(envelope)) this.#putBack(message);
    this.sent += batch.size - refused.length;
    this.failedSends += refused.length;
    this.#events.emit('room');
    return refused.length < batch.size;
  }

  #putBack(refused: ClusterMessage): void {
    const subject = subjectOf(refused);
    const newer = this.#held.get(subject)?.message ?? this.#ready.get(subject);
    this.put(newer ? merge(refused, newer) : refused);
  }

  #churnDelay(subject: string): number {
    const now = this.#host.clock.now();
    const cost = this.#settings.churnSeconds * 1000;
    const wholeAt = Math.max(now, this.#churn.get(subject) ?? now) + cost;
    this.#churn.set(subject, wholeAt);
    return wholeAt - now - cost * this.#settings.churnBurst;
  }

  #release(subject: string): void {
    const held = this.#held.get(subject);
    if (!held) return;
    held.cancel();
    this.#held.delete(subject);
    this.put(held.message);
  }
}

function merge(older: ClusterMessage | undefined, newer: ClusterMessage): ClusterMessage {
  if (older?.type === 'changed' && newer.type === 'changed') return mergeChanges(older, newer);
  if (older?.type !== 'resync' || newer.type !== 'resync') return newer;
  return audits.indexOf(older.audit ?? 'gap') > audits.indexOf(newer.audit ?? 'gap')
    ? older
    : newer;
}

/** The newer version, and the greater of the two changes. */
export function mergeChanges(older: Changed, newer: Changed): Changed {
  const greater = changes.indexOf(older.change) > changes.indexOf(newer.change) ? older : newer;
  return { ...newer, change: greater.change, isUnread: older.isUnread && newer.isUnread };
}
