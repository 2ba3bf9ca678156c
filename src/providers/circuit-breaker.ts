import { LRUCache } from 'lru-cache';
import { RetryableError, TerminalError } from '../shared/index.ts';
import type { Clock } from '../shared/util/system.ts';
import { unavailable } from './faults.ts';

/** Who calls what. Tenants are judged apart, as a store may hang for one of them alone. */
export interface Route {
  server: string;
  tenant: string;
  /** Names the store in a message. */
  title: string;
}

interface ServerHealth {
  /** The last call to end had no answer. */
  isSilent: boolean;
  /** How long the last answer took. */
  answerMs: number;
  /** When a call was last given all the time that it wanted, and had no answer. */
  waitedAt: number;
}

/** A call that fails after this long has had no answer. */
const hangMs = 3000;
/** How long a probe is waited for, unless the store is known to be slower. */
const [shortestProbeMs, longestProbeMs] = [200, 2000];
const pauseAfterProbeMs = 2000;
/** This often a probe is waited for to its end, in case the store is only slow. */
const patientEveryMs = 60_000;

/**
 * Keeps a store that hangs from using up a cluster's invocations. Once a tenant's call has had no answer, its
 * others fail at once, but for one at a time that probes the store and is not waited for long.
 */
export class CircuitBreaker {
  readonly #clock: Clock;
  readonly #servers = new LRUCache<string, ServerHealth>({ max: 1000 });
  readonly #open = new LRUCache<string, { failedAt: number; probe?: Promise<unknown> }>({
    max: 10_000,
  });

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  isInDoubt({ server, tenant }: Route): boolean {
    return this.#open.has(tenant) || this.#servers.get(server)?.isSilent === true;
  }

  async call<T>(route: Route, work: () => Promise<T>): Promise<T> {
    const circuit = this.#open.get(route.tenant);
    if (!circuit)
      return this.isInDoubt(route) ? this.#probe(route, work) : this.#watch(route, work);
    if (circuit.probe) await Promise.allSettled([circuit.probe]);
    else if (this.#clock.now() >= circuit.failedAt + pauseAfterProbeMs)
      return this.#probe(route, work);
    if (this.#open.has(route.tenant)) throw silent(route);
    return this.#watch(route, work);
  }

  /** For work of many calls, which is no probe, and may run out of time though each was answered. */
  async callMany<T>(
    route: Route,
    work: () => Promise<T>,
    probe: () => Promise<void>,
    signal: AbortSignal,
  ): Promise<T> {
    if (this.isInDoubt(route)) await this.call(route, probe);
    return this.#watch(route, work, () => !signal.aborted);
  }

  #probe<T>(route: Route, work: () => Promise<T>): Promise<T> {
    const clock = this.#clock;
    const { answerMs, waitedAt } = this.#healthOf(route);
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const giveUp = (): void => {
      this.#open.set(route.tenant, { failedAt: clock.now() });
      reject(silent(route));
    };
    const patienceMs = Math.min(Math.max(3 * answerMs, shortestProbeMs), longestProbeMs);
    const isPatient = clock.now() >= waitedAt + patientEveryMs;
    const cancel = isPatient ? undefined : clock.after(patienceMs, giveUp);
    this.#open.set(route.tenant, { failedAt: clock.now(), probe: promise });
    // An answer that comes too late for this caller still closes the circuit.
    this.#watch(route, work, () => isPatient)
      .finally(cancel)
      .then(resolve, (error: unknown) => {
        reject(this.#open.has(route.tenant) ? silent(route) : error);
      });
    return promise;
  }

  async #watch<T>(route: Route, work: () => Promise<T>, counts = (): boolean => true): Promise<T> {
    const begun = this.#clock.now();
    const [result] = await Promise.allSettled([Promise.try(work)]);
    const [now, health] = [this.#clock.now(), this.#healthOf(route)];
    if (result.status === 'fulfilled' || isAnswer(result.reason) || now - begun < hangMs) {
      Object.assign(health, { isSilent: false, answerMs: now - begun });
      this.#open.delete(route.tenant);
    } else if (counts()) {
      Object.assign(health, { isSilent: true, waitedAt: now });
      this.#open.set(route.tenant, { failedAt: now });
    }
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }

  #healthOf({ server }: Route): ServerHealth {
    const health = this.#servers.get(server) ?? { isSilent: false, answerMs: 0, waitedAt: 0 };
    this.#servers.set(server, health);
    return health;
  }
}

function isAnswer(error: unknown): boolean {
  const hasOtherCause =
    error instanceof RetryableError && !['BackendUnavailable', 'Timeout'].includes(error.reason);
  return hasOtherCause || error instanceof TerminalError;
}

function silent({ title }: Route): Error {
  return unavailable(`reach ${title}`, 'ETIMEDOUT');
}
