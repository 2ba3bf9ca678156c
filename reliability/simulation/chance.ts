import { hash } from 'node:crypto';
import type { Random } from '../../src/shared/util/system.ts';

/** Seeded randomness. Each name gives a stream of its own, so that to drop one step shifts few others. */
export class Chance implements Random {
  readonly #prefix: string;
  #state: number;
  #ids = 0;

  constructor(...name: (string | number)[]) {
    this.#prefix = hash('sha256', name.join('/')).slice(0, 8);
    this.#state = Number.parseInt(this.#prefix, 16) || 1;
  }

  /** Marsaglia's xorshift. */
  fraction(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  id(): string {
    return `${this.#prefix}-${++this.#ids}`;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<T>(choices: readonly [T, ...T[]]): T {
    return choices[this.between(0, choices.length - 1)] ?? choices[0];
  }

  someOf<T>(choices: readonly T[]): T[] {
    return choices.filter(() => this.fraction() < 0.5);
  }
}
