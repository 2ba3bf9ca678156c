import { Lease } from '../shared/kube/built-in.ts';
import { KubeClient } from '../shared/kube/client.ts';
import type { ObjectMeta, ObjectRef } from '../shared/kube/objects.ts';
import type { Transport } from '../shared/kube/transport.ts';
import { subjectOf, type Changed } from '../shared/messages/cluster-message.ts';
import { Interest, publishesAnnotation } from '../shared/messages/interest.ts';
import type { Clock } from '../shared/util/system.ts';
import { sleep } from '../shared/util/waiting.ts';
import { mergeChanges } from './outbox.ts';
import type { WatcherSettings } from './settings.ts';

export interface FilterParts {
  clock: Clock;
  settings: WatcherSettings;
  transport: Transport;
  lease: ObjectRef;
  send(message: Changed, signal: AbortSignal): Promise<void>;
  /** The interest has begun anew, so it may lack what was read before. */
  onEpoch(): void;
}

/**
 * Drops the events of objects that nobody has read. A reconcile publishes its interest after its reads, so
 * an event is kept until a look at the Lease that comes later than any reconcile could last.
 */
export class EventFilter {
  dropped = 0;
  /** The events that have been kept since the last look at the Lease began. */
  unchecked = 0;
  readonly #parts: FilterParts;
  /** The oldest is first. */
  readonly #kept = new Map<string, { message: Changed; at: number }>();
  /** While there is none, every event is sent. */
  #interest: Interest | undefined;
  #epoch: string | undefined;
  #lastEventAt = 0;
  #alarm = new AbortController();

  constructor(parts: FilterParts) {
    this.#parts = parts;
  }

  /** Sends an event whoever has read its object. It stands for any earlier one that is still kept. */
  async forward(message: Changed, signal: AbortSignal): Promise<void> {
    const merged = this.#withKept(message);
    // Merged with the echo of a write, a mere change of status would wake the writer.
    const goesAlone = message.change === 'status' && merged.change !== 'status';
    await this.#parts.send(goesAlone && this.#keep(merged) ? message : merged, signal);
  }

  /** An object that is `reconciled` has its event sent for its own sake, but the look for its readers can be spared. */
  async offer(message: Changed, reconciled: boolean, signal: AbortSignal): Promise<void> {
    const merged = this.#withKept(message);
    if (!this.#keep(merged)) await this.#parts.send(merged, signal);
    else if (reconciled) await this.#parts.send({ ...message, isUnread: true }, signal);
  }

  /** Looks soon after each event, as its reader may be new, and then less and less often. */
  async run(stop: AbortSignal): Promise<void> {
    const { clock, settings } = this.#parts;
    const wake = (): void => this.#alarm.abort();
    stop.addEventListener('abort', wake);
    this.#lastEventAt = clock.now();
    while (!stop.aborted) {
      this.#alarm = new AbortController();
      const { unchecked } = this;
      await this.#look(stop);
      this.unchecked -= unchecked;
      await sleep(clock, settings.lookSeconds * 1000, stop);
      const ms = Math.min(clock.now() - this.#lastEventAt, settings.heartbeatSeconds * 1000);
      await sleep(clock, ms, this.#alarm.signal);
    }
  }

  /** Returns false if the event has to be sent. */
  #keep(message: Changed): boolean {
    const { clock, settings } = this.#parts;
    if (this.#kept.size >= settings.mostKeptEvents || this.#isWanted(message)) return false;
    this.#lastEventAt = clock.now();
    this.#kept.set(subjectOf(message), { message, at: this.#lastEventAt });
    this.unchecked++;
    this.#alarm.abort();
    return true;
  }

  #withKept(message: Changed): Changed {
    const subject = subjectOf(message);
    const older = this.#kept.get(subject)?.message;
    this.#kept.delete(subject);
    return older ? mergeChanges(older, message) : message;
  }

  #isWanted(message: Changed): boolean {
    return this.#interest?.covers(message) ?? true;
  }

  async #look(stop: AbortSignal): Promise<void> {
    const { clock, settings } = this.#parts;
    const unreadBefore = clock.now() - settings.keepSeconds * 1000;
    const before = this.#interest?.text;
    const published = await this.#published(stop);
    // Taken for a Lease that cannot be read, a stop would flood the queue with all that is kept.
    if (stop.aborted) return;
    this.#interest = published;
    const { epoch = this.#epoch, text } = this.#interest ?? {};
    if (epoch !== this.#epoch) this.#parts.onEpoch();
    this.#epoch = epoch;

    if (text !== before) await this.#sendWanted(stop);
    for (const [subject, { at }] of this.#kept) {
      if (at >= unreadBefore) break;
      this.#kept.delete(subject);
      this.dropped++;
    }
  }

  async #sendWanted(stop: AbortSignal): Promise<void> {
    for (const [subject, { message }] of this.#kept) {
      if (!this.#isWanted(message)) continue;
      this.#kept.delete(subject);
      // It fails only if the watcher stops, and the next start makes up for that.
      await this.#parts.send(message, stop).catch(() => undefined);
    }
  }

  /** Nothing, too, if the Lease cannot be read. */
  async #published(stop: AbortSignal): Promise<Interest | undefined> {
    const { transport, lease } = this.#parts;
    const kube = new KubeClient(transport, stop);
    const metadata = await kube.getMetadata(Lease, lease).catch(() => undefined);
    return publishedIn(metadata);
  }
}

export function publishedIn(lease: ObjectMeta | undefined): Interest | undefined {
  return lease?.annotations?.[publishesAnnotation] ? Interest.of(lease) : undefined;
}
