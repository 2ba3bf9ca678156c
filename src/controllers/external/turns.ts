import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Postponed } from '../../shared/unstable.ts';
import type { Clock } from '../../shared/util/system.ts';

/** Takes a reconcile's turn at the processor for some work. */
export type Turn = <T>(work: () => Promise<T>) => Promise<T>;

/** Work that takes this long holds up the rest of its batch, as making an RSA key does. */
const heavyMs = 150;
/** An object that is put off may have a rotation to deliver, and a light template. */
const longestWaitMs = 15_000;

/** Shares a process between namespaces: one whose templates have kept it busy rests for as long. */
export class Turns {
  readonly #clock: Clock;
  /** One at a time, so that each is timed alone. */
  readonly #limit = pLimit(1);
  readonly #namespaces = new LRUCache<string, Rest>({ max: 1000 });

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** For one reconcile, in a namespace that is named with its cluster. Once that has done heavy work it is not put off, as the work would be lost. */
  of(namespace: string): Turn {
    let hasWorked = false;
    return (work) =>
      this.#limit(async () => {
        if (!hasWorked) this.#admit(namespace);
        const begun = this.#clock.now();
        try {
          return await work();
        } finally {
          hasWorked = this.#charge(namespace, this.#clock.now() - begun) || hasWorked;
        }
      });
  }

  /** Those that are put off come back one by one. */
  #admit(namespace: string): void {
    const [rest, now] = [this.#namespaces.get(namespace), this.#clock.now()];
    if (!rest || now >= rest.until) return;
    const returnsAt = Math.max(rest.until, rest.nextReturn);
    const next = returnsAt + 2 * rest.lastMs;
    rest.nextReturn = next > now + longestWaitMs ? 0 : next;
    const message =
      "This namespace's templates have taken a long time, so other namespaces go first.";
    throw new Postponed((returnsAt - now) / 1000, message);
  }

  #charge(namespace: string, ms: number): boolean {
    if (ms < heavyMs) return false;
    const { until = 0, nextReturn = 0 } = this.#namespaces.get(namespace) ?? {};
    const rest = { until: Math.max(until, this.#clock.now()) + ms, nextReturn, lastMs: ms };
    this.#namespaces.set(namespace, rest);
    return true;
  }
}

interface Rest {
  until: number;
  nextReturn: number;
  lastMs: number;
}
