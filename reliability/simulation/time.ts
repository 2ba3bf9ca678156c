import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../src/shared/util/system.ts';

interface Timer {
  at: number;
  callback: (() => void) | undefined;
}

export const epoch = Date.parse('2026-01-01T00:00:00Z');

/** A clock that jumps to its next timer once all the work of the last has been done. */
export class Time implements Clock {
  #now = epoch;
  /** The next is last. */
  readonly #timers: Timer[] = [];

  now(): number {
    return this.#now;
  }

  get seconds(): number {
    return (this.#now - epoch) / 1000;
  }

  after(ms: number, callback: () => void): () => void {
    const timer: Timer = { at: this.#now + Math.max(0, Math.round(ms)), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => (timer.callback = undefined);
  }

  async pass(seconds: number): Promise<void> {
    const end = this.#now + Math.round(seconds * 1000);
    await settled();
    for (let next = this.#timers.at(-1); next && next.at <= end; next = this.#timers.at(-1)) {
      this.#timers.pop();
      this.#now = next.at;
      if (!next.callback) continue;
      next.callback();
      await settled();
    }
    this.#now = end;
  }
}

/** The code under test may yield to the event loop too. */
async function settled(): Promise<void> {
  do await setImmediate();
  while (process.getActiveResourcesInfo().includes('Immediate'));
}
