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

/** Lets the many readers that one change wakes share one read of it. Failures are not shared. */
export class SharedReads<V> {
  readonly #clock: Clock;
  readonly #entries: LRUCache<string, Entry<V>>;

  constructor(clock: Clock, max: number) {
    this.#clock = clock;
    const ttl = keptSeconds * 1000;
    this.#entries = new LRUCache({ max, ttl, ttlResolution: 0, perf: clock });
  }

  async read(id: string, freshness: Freshness, read: () => Promise<Result<V>>): Promise<Result<V>> {
    const { since, announced } = freshness;
    const entry = this.#entries.get(id);
    if (entry && entry.begun >= Math.min(since, announced?.since ?? since)) {
      const [shared] = await Promise.allSettled([entry.result]);
      const isRecent = entry.begun >= since;
      if (
        shared.status === 'fulfilled' &&
        (isRecent || shared.value?.version === announced?.version)
      ) {
        freshness.onShared?.(entry.begun);
        return shared.value;
      }
    }
    // Whoever waited with this reader may have begun a newer one.
    if (this.#entries.get(id) !== entry) return this.read(id, freshness, read);
    this.#entries.purgeStale();
    const own = { begun: this.#clock.now(), result: read() };
    this.#entries.set(id, own);
    return own.result;
  }
}
