// Finds, for each call of a generator or a random function, the value that it gave before.
import * as z from 'zod';
import { digest } from '../../../shared/util/digest.ts';
import { TerminalError } from '../../../shared/index.ts';
import type { Data } from '../data/keys.ts';

export const ValueRecord = z.object({
  /** Its key in the companion. */
  name: z.string(),
  /** What made it, with which arguments. It never serves any other call. */
  call: z.string(),
  /** The item of a `range` that it was made for. It never serves another. */
  item: z.string().optional(),
  /** Where it is used: first its key or its template, and then what else tells, the nearest first. */
  site: z.array(z.string()),
  /** It only stands in for the value that a frozen field was made with. */
  isStandIn: z.literal(true).optional(),
  /** The spec no longer asks for it. It is kept in case that edit is undone. */
  isUnused: z.literal(true).optional(),
});

export type Value = z.infer<typeof ValueRecord> & { bytes: Uint8Array };
export type Use = Pick<Value, 'call' | 'item' | 'site'>;

export const shortDigest = (...parts: unknown[]): string => digest(...parts).slice(0, 12);

const mostValues = 2000;

const idOf = ({ call, item, site }: Use): string => JSON.stringify([call, item, site]);

/** Finds a value whose site an edit has changed, for the call with that number in the render. */
export type Moves = (
  use: Use,
  number: number,
  isFree: (value: Value) => boolean,
) => Value | undefined;

interface Options {
  moves?: Moves;
  /** By name, the bytes to use in place of new ones. */
  recovered?: Data;
}

/** The generated values of one render of a target. */
export class GeneratedValues {
  /** Those that this render has taken, in order. */
  readonly used: Value[] = [];
  /** By their numbers, the calls that found no value. */
  readonly missed = new Map<number, Use>();
  readonly #stored: readonly Value[];
  readonly #recovered: Data | undefined;
  readonly #bySite: Map<string, Value[]>;
  readonly #moves: Moves | undefined;
  readonly #taken = new Set<Value>();
  readonly #names: Set<string>;
  readonly #counts = new Map<string, number>();

  constructor(stored: readonly Value[], { moves, recovered }: Options = {}) {
    this.#stored = stored;
    this.#recovered = recovered;
    this.#names = new Set(stored.map(({ name }) => name));
    this.#bySite = Map.groupBy(stored, idOf);
    this.#moves = moves;
  }

  /**
   * Looks for the value of one call. Give `keep` that value or a new one, before the next claim. A new
   * value is named `prefix-1.suffix`, with the first number that is free.
   */
  claim(
    use: Use,
    [prefix, suffix]: [string, string],
  ): { known?: Uint8Array; keep: (bytes: Uint8Array) => Uint8Array } {
    const isFree = (value: Value): boolean => !this.#taken.has(value);
    const old =
      this.#bySite.get(idOf(use))?.find(isFree) ?? this.#moves?.(use, this.used.length, isFree);
    const name = old?.name ?? this.#freeName(prefix, suffix);
    const keep = (bytes: Uint8Array): Uint8Array => {
      if (old) this.#taken.add(old);
      else this.missed.set(this.used.length, use);
      this.used.push({ name, ...use, isStandIn: old?.isStandIn, bytes });
      return bytes;
    };
    return { known: old?.bytes ?? this.#recovered?.get(name), keep };
  }

  /** To be called after a render, as a template would swallow the message. */
  checkCount(): void {
    if (this.used.length <= mostValues) return;
    const message = `The spec asks for more than ${mostValues} generated values. Split it in two.`;
    throw new TerminalError('TooLarge', message);
  }

  /** The stored values that this render has not taken. */
  get left(): Value[] {
    return this.#stored.filter((value) => !this.#taken.has(value));
  }

  #freeName(prefix: string, suffix: string): string {
    const id = `${prefix}.${suffix}`;
    for (let count = (this.#counts.get(id) ?? 0) + 1; ; count++) {
      const name = `${prefix}-${count}.${suffix}`;
      this.#counts.set(id, count);
      if (!this.#names.has(name)) return name;
    }
  }
}
