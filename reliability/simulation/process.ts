import { codedError } from '../../src/shared/util/errors.ts';
import type { Clock, System, Log } from '../../src/shared/util/system.ts';
import type { Service } from './faults.ts';
import type { Call } from './steps.ts';
import type { World } from './world.ts';

/** Under the runtime's `settleSeconds`: a request that has not landed by then never does. */
const latestMs = 90_000;
/** How long each client waits for an answer. The API server's may stream. */
const patienceMs: Record<Service, number> = {
  kube: 10_000,
  ledger: 4000,
  queue: 4000,
  backend: 4000,
};

export interface CallOptions {
  isWrite?: boolean;
  signal?: AbortSignal;
  /** If a race may wait for it. */
  about?: Call;
}

/** A process of Outrigger's. Once dead it hears nothing, but what it has sent still lands. */
export class Process implements System {
  isAlive = true;
  readonly clock: Clock;
  readonly random: World['chance'];
  readonly log: Log;
  readonly world: World;
  readonly name: string;

  constructor(world: World, name: string) {
    this.world = world;
    this.name = name;
    this.random = world.chance;
    this.clock = {
      now: () => world.time.now(),
      after: (ms, callback) => world.time.after(ms, () => this.isAlive && callback()),
    };
    const write: Log['info'] = (message, fields) => {
      const line = `${name}: ${message} ${JSON.stringify(fields ?? {})}`;
      world.inspect('the log', line);
      world.note(line);
    };
    this.log = { info: write, warn: write, error: write };
  }

  kill(): void {
    if (this.isAlive) this.world.note(`${this.name} dies`);
    this.isAlive = false;
  }

  /** Carries a call there and back, through whatever the weather does to it. */
  call<T>(
    service: Service,
    act: () => T | Promise<T>,
    { isWrite, signal, about }: CallOptions = {},
  ): Promise<T> {
    const { time, weather } = this.world;
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const fail = (code: string) => (): void => {
      if (this.isAlive) reject(codedError(code, `${service} failed`));
    };
    const abort = fail('ABORT_ERR');
    if (!this.isAlive) return promise;
    if (signal?.aborted) return Promise.reject(codedError('ABORT_ERR', 'Aborted'));
    signal?.addEventListener('abort', abort);
    const cancel = time.after(patienceMs[service], fail('ETIMEDOUT'));

    this.world.calls[service]++;
    if (service === 'backend' && weather.hits('the backend hangs')) return promise;
    const race = about && this.world.races.take(about);
    const arrive = async (): Promise<void> => {
      if (weather.hits(`${service} fails`)) {
        fail('ECONNREFUSED')();
        return;
      }
      const result = await act();
      if (isWrite && this.name !== 'watcher' && weather.hits('functions die after a write'))
        this.kill();
      const answer = weather.hits(`${service} loses answers`)
        ? fail('ECONNRESET')
        : (): void => resolve(result);
      this.clock.after(race?.('answer') ?? this.#delay(`${service} answers late`), answer);
    };
    time.after(race?.('request') ?? this.#delay(`${service} acts late`), () => void arrive());
    return promise.finally(() => {
      cancel();
      signal?.removeEventListener('abort', abort);
    });
  }

  #delay(condition: `${Service} ${'acts' | 'answers'} late`): number {
    const { chance, weather } = this.world;
    if (!weather.hits(condition)) return chance.between(1, 8);
    return chance.between(0, chance.pick([300, 3000, 3000, 20_000, latestMs]));
  }
}
