import { LRUCache } from 'lru-cache';
import type { Clock } from '../shared/util/system.ts';
import type { Freshness, Reading } from '../shared/unstable.ts';

type Result<V> = Reading<V> | undefined;

interface Entry<V> {
  begun: number;
  result: Promise<Result<V>>;
}

/** Long enough for one change to reach all its readers. */
const keptSeconds = 30;
const mostBytes = 16 * 2 ** 20;
/** About what an entry takes besides its value. */
const entryBytes = 1024;

const isFresh = <V>(begun: number, result: Result<V>, { since, announced }: Freshness): boolean =>
  begun >= since || result?.version === announced?.version;

/** Lets the many readers that one change wakes share one read of it. Failures are not shared. */
export class SharedReads<V> {
  readonly #clock: Clock;
  readonly #bytesOf: (value: V) => number;
  readonly #entries: LRUCache<string, Entry<V>>;
  #nextSweep = 0;

  constructor(clock: Clock, bytesOf: (value: V) => number) {
    this.#clock = clock;
    this.#bytesOf = bytesOf;
    const ttl = keptSeconds * 1000;
    this.#entries = new LRUCache({ maxSize: mostBytes, ttl, ttlResolution: 0, perf: clock });
  }

  async read(id: string, freshness: Freshness, read: () => Promise<Result<V>>): Promise<Result<V>> {
    const { since, announced } = freshness;
    const entry = this.#entries.get(id);
    if (entry && entry.begun >= Math.min(since, announced?.since ?? since)) {
      const [shared] = await Promise.allSettled([entry.result]);
      if (shared.status === 'fulfilled' && isFresh(entry.begun, shared.value, freshness)) {
        freshness.onShared?.(entry.begun);
        return shared.value;
      }
    }
    // Whoever waited with this reader may have begun a newer one.
    if (this.#entries.get(id)?.result !== entry?.result) return this.read(id, freshness, read);
    return this.#readAndKeep(id, read);
  }

  async #readAndKeep(id: string, read: () => Promise<Result<V>>): Promise<Result<V>> {
    this.#dropStale();
    const own = { begun: this.#clock.now(), result: read() };
    this.#entries.set(id, own, { size: entryBytes });
    const reading = await own.result;
    if (reading && this.#entries.peek(id) === own) {
      const size = entryBytes + this.#bytesOf(reading.value);
      this.#entries.set(id, { ...own }, { size, noUpdateTTL: true });
    }
    return reading;
  }

  /** The cache only finds out that an entry is stale when it is asked for, and these hold secrets. */
  #dropStale(): void {
    if (this.#clock.now() < this.#nextSweep) return;
    this.#nextSweep = this.#clock.now() + 1000;
    this.#entries.purgeStale();
  }
}
