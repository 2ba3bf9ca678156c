import { Lease } from '../shared/kube/built-in.ts';
import { KubeClient } from '../shared/kube/client.ts';
import { loggable } from '../shared/kube/errors.ts';
import type { ObjectRef } from '../shared/kube/objects.ts';
import type { Transport } from '../shared/kube/transport.ts';
import type { AuditSort } from '../shared/messages/cluster-message.ts';
import type { SendBatch } from '../shared/messages/queues.ts';
import type { WatchedKind } from '../shared/messages/watch-list.ts';
import type { System } from '../shared/util/system.ts';
import { sleep } from '../shared/util/waiting.ts';
import { EventFilter } from './event-filter.ts';
import { KindWatch, type WatchParts } from './kind-watch.ts';
import { Outbox } from './outbox.ts';
import type { WatcherSettings } from './settings.ts';

export interface WatcherParts extends System {
  settings: WatcherSettings;
  kinds: readonly WatchedKind[];
  /** Absent: all of them. */
  namespaces?: string[];
  lease: ObjectRef;
  transport: Transport;
  send: SendBatch;
}

/** Tells a cluster's queue which objects have changed. It knows nothing of what they mean. */
export class Watcher {
  readonly outbox: Outbox;
  readonly filter: EventFilter;
  readonly watches: KindWatch[];
  readonly #parts: WatcherParts;
  #cancelResync: (() => void) | undefined;
  #cancelSecondAudit: (() => void) | undefined;

  constructor(parts: WatcherParts) {
    this.#parts = parts;
    this.outbox = new Outbox(parts, parts.settings, parts.send);
    const send: WatchParts['forward'] = (message, signal) => this.outbox.add(message, signal);
    this.filter = new EventFilter({ ...parts, send, onEpoch: () => this.#resyncSoon() });
    const watchParts: WatchParts = {
      ...parts,
      forward: (...event) => this.filter.forward(...event),
      offer: (...event) => this.filter.offer(...event),
      listed: () => this.#resyncSoon(),
    };
    this.watches = (parts.namespaces ?? [undefined]).flatMap((namespace) =>
      parts.kinds.map((kind) => new KindWatch(kind, namespace, watchParts)),
    );
  }

  /** What keeps events from flowing. Empty when all is well. */
  get faults(): string[] {
    const { sent, failures } = this.outbox;
    const unwatched = this.watches.filter(({ connected, isAbsent }) => !connected && !isAbsent);
    return [
      ...unwatched.map(
        ({ kind, namespace }) =>
          `not watching ${kind.plural}${namespace ? ` in ${namespace}` : ''}`,
      ),
      // A new pod must not take the old one's place before its first message is through.
      ...(failures > 0 || sent === 0 ? ['cannot send to the queue'] : []),
    ];
  }

  /** Seconds since the functions answered a heartbeat. Undefined if they never have. */
  async leaseAge(signal: AbortSignal): Promise<number | undefined> {
    const { transport, lease, clock, log } = this.#parts;
    try {
      const live = await new KubeClient(transport, signal).get(Lease, lease);
      const renewTime = live && Lease.parse(live).spec?.renewTime;
      return renewTime === undefined ? undefined : (clock.now() - Date.parse(renewTime)) / 1000;
    } catch (error) {
      log.warn('Cannot read the Lease', loggable(error));
      return undefined;
    }
  }

  /** Runs until stopped, then sends what it still holds, for a while. */
  async run(stop: AbortSignal): Promise<void> {
    const { clock, settings } = this.#parts;
    const giveUp = new AbortController();
    const sending = this.outbox.run(giveUp.signal);
    this.#beat();
    await Promise.all([
      ...this.watches.map((watch) => watch.run(stop)),
      this.filter.run(stop),
      this.#repeat(() => this.#beat(), settings.heartbeatSeconds, stop),
      this.#repeat(() => this.#audit('routine'), settings.resyncSeconds, stop),
    ]);

    this.#cancelResync?.();
    this.#cancelSecondAudit?.();
    this.outbox.close();
    const cancel = clock.after(settings.flushSeconds * 1000, () => giveUp.abort());
    await sending;
    cancel();
  }

  async #repeat(send: () => void, seconds: number, stop: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#parts.clock, seconds * 1000, stop);
      if (stop.aborted) return;
      send();
    }
  }

  #beat(): void {
    this.outbox.put({ v: 1, type: 'heartbeat', namespaces: this.#parts.namespaces });
  }

  #audit(audit: AuditSort): void {
    this.outbox.put({ v: 1, type: 'resync', audit, namespaces: this.#parts.namespaces });
  }

  /** An audit cannot see what a reconcile that is still running has read, so another follows. */
  #auditTwice(): void {
    const { clock, settings } = this.#parts;
    this.#audit('gap');
    this.#cancelSecondAudit?.();
    this.#cancelSecondAudit = clock.after(settings.keepSeconds * 1000, () =>
      this.#audit('follow-up'),
    );
  }

  /** A list shows no deletions, so after one every object needs an audit. */
  #resyncSoon(since = this.#parts.clock.now()): void {
    const { clock, settings } = this.#parts;
    this.#cancelResync ??= clock.after(settings.resyncDelaySeconds * 1000, () => {
      this.#cancelResync = undefined;
      // A long list would ask for a second, and the two would run at twice the pace.
      const mayWait = clock.now() - since < settings.longestResyncDelaySeconds * 1000;
      if (mayWait && this.watches.some(({ isListing }) => isListing)) this.#resyncSoon(since);
      else this.#auditTwice();
    });
  }
}
