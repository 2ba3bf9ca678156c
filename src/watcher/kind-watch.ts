import type { System } from '../shared/util/system.ts';
import { retrySeconds, sleep, untilAborted } from '../shared/util/waiting.ts';
import { KubeClient, type WatchEvent, type ListOptions } from '../shared/kube/client.ts';
import { hasStatus, KubeError, loggable } from '../shared/kube/errors.ts';
import type { Transport } from '../shared/kube/transport.ts';
import type { Changed } from '../shared/messages/cluster-message.ts';
import { keyOf, missing, objectVersion } from '../shared/messages/key.ts';
import type { WatchedKind } from '../shared/messages/watch-list.ts';
import { Fingerprints } from './fingerprints.ts';
import type { WatcherSettings } from './settings.ts';

export interface WatchParts extends System {
  settings: WatcherSettings;
  transport: Transport;
  /** The watch moves past an event only once this has resolved. */
  forward(message: Changed, signal: AbortSignal): Promise<void>;
  /** The same, for an event that others need only if they have read the object. */
  offer(message: Changed, reconciled: boolean, signal: AbortSignal): Promise<void>;
  /** A list is complete, so events may have been missed before it. */
  listed(): void;
}

type State =
  | { phase: 'listing'; known: Fingerprints; continue?: string }
  | { phase: 'watching'; known: Fingerprints; resourceVersion: string };

const fromScratch = (): State => ({ phase: 'listing', known: new Fingerprints() });

/** Its history has expired, its CRD is gone, or its storage was restored to an earlier version. */
const cannotResume = [410, 404, 504];

const shortestHealthyWatchMs = 1000;

/** Follows one kind for as long as the watcher runs: lists it, watches from there, and recovers. */
export class KindWatch {
  readonly kind: WatchedKind;
  /** Absent: all of them. */
  readonly namespace: string | undefined;
  /** The server has accepted the watch, and nothing has failed since. */
  connected = false;
  /** The cluster lacks a kind that it need not have. */
  isAbsent = false;
  /** False in the pause after a failure, so that a list that never ends holds nothing up. */
  isListing = false;
  events = 0;
  lists = 0;
  readonly #scope: ListOptions;
  readonly #parts: WatchParts;
  #state = fromScratch();
  #failures = 0;

  constructor(kind: WatchedKind, namespace: string | undefined, parts: WatchParts) {
    this.kind = kind;
    this.namespace = namespace;
    this.#scope = {
      namespace,
      fieldSelector: kind.fieldSelector,
      labelSelector: kind.labelSelector,
    };
    this.#parts = parts;
  }

  get resourceVersion(): string | undefined {
    return this.#state.phase === 'watching' ? this.#state.resourceVersion : undefined;
  }

  async run(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      const state = this.#state;
      this.isListing = state.phase === 'listing';
      const step =
        state.phase === 'listing' ? this.#listPage(state, stop) : this.#watch(state, stop);
      await step.catch((error: unknown) => this.#recover(error, stop));
    }
  }

  async #listPage(state: State & { phase: 'listing' }, stop: AbortSignal): Promise<void> {
    const kube = new KubeClient(this.#parts.transport, stop);
    const page = { limit: this.#parts.settings.listPageSize, continue: state.continue };
    const { items, metadata } = await kube.listMetadata(this.kind, { ...this.#scope, ...page });
    for (const item of items) state.known.note(item.metadata);
    if (metadata.continue) {
      state.continue = metadata.continue;
      return;
    }
    const { resourceVersion } = metadata;
    this.#state = { phase: 'watching', known: state.known, resourceVersion };
    this.lists++;
    this.#parts.listed();
  }

  async #watch(state: State & { phase: 'watching' }, stop: AbortSignal): Promise<void> {
    const { clock, random, settings, transport } = this.#parts;
    const started = clock.now();
    const connection = new AbortController();
    const unanswered = KubeError.unanswered(`watch ${this.kind.plural}`, { code: 'ETIMEDOUT' });
    const hangUp = (): void => connection.abort();
    const awaitSound = (): (() => void) => clock.after(settings.silenceSeconds * 1000, hangUp);
    let heard = clock.after(settings.connectSeconds * 1000, () => connection.abort(unanswered));
    stop.addEventListener('abort', hangUp);

    const follow = async (): Promise<void> => {
      const events = await new KubeClient(transport, connection.signal).watchMetadata(this.kind, {
        ...this.#scope,
        resourceVersion: state.resourceVersion,
        timeoutSeconds: Math.round(300 * (1 + random.fraction())),
      });
      this.connected = true;
      this.isAbsent = false;
      heard();
      heard = awaitSound();
      for await (const event of events) {
        // Time spent waiting for room in the outbox is not the server's silence.
        heard();
        await this.#forward(event, state.known, connection.signal);
        state.resourceVersion = event.object.metadata.resourceVersion;
        this.#failures = 0;
        heard = awaitSound();
      }
    };
    try {
      await untilAborted(connection.signal, follow);
    } catch (error) {
      // Bookmarks are not promised, so silence is no fault: just connect again.
      if (!connection.signal.aborted || error === unanswered) throw error;
    } finally {
      heard();
      stop.removeEventListener('abort', hangUp);
    }
    if (clock.now() - started < shortestHealthyWatchMs) await this.#pause(stop);
    else this.#failures = 0;
  }

  async #forward(event: WatchEvent, known: Fingerprints, signal: AbortSignal): Promise<void> {
    if (event.type === 'BOOKMARK') return;
    this.events++;
    const { metadata } = event.object;
    const { change, concernsManager } = known.differenceIn(event);
    if (change === 'status' && !this.kind.hasReaders) return;
    const version = event.type === 'DELETED' ? missing : objectVersion(metadata);
    const object = keyOf(this.kind, metadata);
    const { reconciledOn = 'status' } = this.kind;
    const reconciles = change === 'status' ? reconciledOn === 'status' : reconciledOn !== 'nothing';
    const message: Changed = { v: 1, type: 'changed', object, version, change };
    if (concernsManager) await this.#parts.forward(message, signal);
    else await this.#parts.offer(message, reconciles, signal);
  }

  async #recover(error: unknown, stop: AbortSignal): Promise<void> {
    if (stop.aborted) return;
    this.connected = false;
    this.isListing = false;
    const wasAbsent = this.isAbsent;
    this.isAbsent = this.kind.mayBeAbsent === true && hasStatus(error, 404);
    const { log } = this.#parts;
    const which = { kind: this.kind.kind, namespace: this.namespace };
    if (!this.isAbsent) log.warn('Watch interrupted', { ...which, ...loggable(error) });
    else if (!wasAbsent) log.info('Going on without an optional CRD', which);
    if (cannotResume.some((status) => hasStatus(error, status))) this.#state = fromScratch();
    await this.#pause(stop);
  }

  #pause(stop: AbortSignal): Promise<void> {
    return sleep(this.#parts.clock, retrySeconds(this.#parts, ++this.#failures) * 1000, stop);
  }
}
