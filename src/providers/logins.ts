import { LRUCache } from 'lru-cache';
import type { Clock } from '../shared/util/system.ts';

export interface Login<T> {
  value: T;
  /** How long it is good for. */
  seconds: number;
}

/** A login is given up this early, so that none expires between two calls of a reconcile. */
const usedShare = 0.9;

/** Keeps logins until they expire. Those who ask at the same time share one. */
export class Logins<T extends object> {
  readonly #cache: LRUCache<string, T, () => Promise<Login<T>>>;

  constructor(clock: Clock) {
    this.#cache = new LRUCache({
      max: 500,
      ttl: 1,
      // By default the cache's time rests on timers, which stand still while a function is frozen.
      ttlResolution: 0,
      perf: clock,
      ignoreFetchAbort: true,
      async fetchMethod(_id, _stale, { context: logIn, options }) {
        const { value, seconds } = await logIn();
        options.ttl = Math.ceil(seconds * usedShare * 1000);
        return value;
      },
    });
  }

  /** The id must hold all that the login depends on, credentials included. */
  get(id: string, logIn: () => Promise<Login<T>>): Promise<T> {
    return this.#cache.forceFetch(id, { context: logIn });
  }

  /** Drops a login that was revoked, unless somebody has replaced it already. */
  forget(id: string, login: T): void {
    if (this.#cache.peek(id) === login) this.#cache.delete(id);
  }
}
