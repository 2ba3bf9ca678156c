import type { Clock } from '../../shared/util/system.ts';

/** The longest that a call waits for a worker that is busy with something else. */
const lingerMs = 40;

/** Lets the workers of one batch go together. Each waits until all are waiting or done, or for a moment. */
export class Gathering {
  readonly #clock: Clock;
  #workers: number;
  #waiting = 0;
  #departure: { promise: Promise<void>; leave(): void } | undefined;

  constructor(clock: Clock, workers: number) {
    this.#clock = clock;
    this.#workers = workers;
  }

  /** All who wait together get the same promise. */
  wait(): Promise<void> {
    const { promise } = (this.#departure ??= this.#next());
    this.#waiting++;
    this.#leaveIfComplete();
    return promise;
  }

  /** A worker will ask for nothing more. */
  done(): void {
    this.#workers--;
    this.#leaveIfComplete();
  }

  #next(): { promise: Promise<void>; leave(): void } {
    const { promise, resolve } = Promise.withResolvers<undefined>();
    const leave = (): void => {
      cancel();
      if (this.#departure?.promise !== promise) return;
      this.#departure = undefined;
      this.#waiting = 0;
      resolve(undefined);
    };
    const cancel = this.#clock.after(lingerMs, leave);
    return { promise, leave };
  }

  /** Not at once, so that the calls which a worker makes side by side stay together. */
  #leaveIfComplete(): void {
    const departure = this.#departure;
    if (departure && this.#waiting >= this.#workers) queueMicrotask(() => departure.leave());
  }
}
