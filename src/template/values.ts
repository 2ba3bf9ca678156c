import { limits, type Budget } from './budget.ts';
import { refuse } from './errors.ts';

/** A string holds bytes, a bigint is an integer of 64 bits, and a number is a float. */
export type Value = string | boolean | bigint | number | null | Numeral | Value[] | Dict | Struct;

export class Dict extends Map<string, Value> {
  /** What `index` gives for a key that is not there: Go's zero value of the map's type. */
  readonly zero: Value = null;

  override set(key: string, value: Value): this {
    // V8 hashes very long strings by their length alone, which would make a map quadratic.
    if (key.length > limits.keyBytes) refuse('a key is longer than 8 KiB');
    return super.set(key, value);
  }
}

/** Go's `map[string]string`. */
export class StringDict extends Dict {
  override readonly zero = '';
}

/** A number that was read from JSON or YAML. Go would round it to a float; this keeps its digits. */
export class Numeral {
  readonly written: string;
  /** The same number as JSON spells it. */
  readonly decimal: string;
  readonly value: bigint | number;

  constructor(written: string, decimal = written) {
    this.written = written;
    this.decimal = decimal;
    this.value = /^-?\d{1,300}$/.test(decimal) ? BigInt(decimal) : Number(decimal);
  }
}

export const stepsPerStruct = 60;

export function contentOf(struct: Struct, budget: Budget): Value {
  budget.spend(stepsPerStruct);
  return struct.json();
}

/** A time, a version or a certificate. */
export abstract class Struct {
  abstract readonly type: string;
  /** Its fields and methods alike. */
  abstract member(name: string): TemplateFunction | undefined;
  abstract text(): string;
  json(): Value {
    return this.text();
  }
}

export function numberOf(value: Value): bigint | number | undefined {
  if (value instanceof Numeral) return value.value;
  return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
}

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Dict) return value.size > 0;
  const number = numberOf(value);
  return number === undefined ? Boolean(value) : Number(number) !== 0;
}

export function kindOf(value: Value): string {
  if (value === null) return 'invalid';
  if (Array.isArray(value)) return 'slice';
  if (value instanceof Dict) return 'map';
  if (value instanceof Struct) return value.type.startsWith('*') ? 'ptr' : 'struct';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'bigint' ? 'int' : 'float64';
}

export function typeOf(value: Value): string {
  if (value === null) return '<nil>';
  if (Array.isArray(value)) return '[]interface {}';
  if (value instanceof StringDict) return 'map[string]string';
  if (value instanceof Dict) return 'map[string]interface {}';
  return value instanceof Struct ? value.type : kindOf(value);
}

export function sorted(strings: readonly string[], budget: Budget): string[] {
  const size = strings.reduce((sum, { length }) => sum + length + 16, 0);
  budget.scan(size * Math.log2(strings.length + 1));
  return strings.toSorted();
}

export function sortedEntries(dict: Dict, budget: Budget): [string, Value][] {
  budget.spend(dict.size);
  return sorted([...dict.keys()], budget).map((key) => [key, dict.get(key) ?? null]);
}

export function deepEqual(a: Value, b: Value, budget: Budget): boolean {
  budget.spend(1);
  if (Array.isArray(a) && Array.isArray(b)) {
    return (
      a.length === b.length &&
      budget.nested(() => a.every((item, index) => deepEqual(item, b[index] ?? null, budget)))
    );
  }
  if (a instanceof Dict && b instanceof Dict) {
    const isShared = ([key, item]: [string, Value]): boolean =>
      b.has(key) && deepEqual(key, key, budget) && deepEqual(item, b.get(key) ?? null, budget);
    return a.size === b.size && budget.nested(() => a.entries().every(isShared));
  }
  if (a instanceof Struct && b instanceof Struct)
    return deepEqual(contentOf(a, budget), contentOf(b, budget), budget);
  return scalarsEqual(a, b, budget);
}

function scalarsEqual(a: Value, b: Value, budget: Budget): boolean {
  if (typeof a === 'string' && typeof b === 'string') budget.scan(Math.min(a.length, b.length));
  if (!(a instanceof Numeral || b instanceof Numeral)) return a === b;
  const [x, y] = [numberOf(a), numberOf(b)];
  return x !== undefined && y !== undefined && x <= y && x >= y;
}

/** All that a function can reach. */
export interface Run {
  readonly budget: Budget;
  isVolatile: boolean;
  /** Milliseconds since the epoch. Reading the clock makes the run volatile. */
  now(): number;
  /** The end of what has been written so far. */
  tail: string;
  /** The key, or the string, that each enclosing `range` has come to. */
  items: string[];
  /** What the same call gave at this place in an earlier render, or else what `make` gives. */
  keep(name: string, args: readonly string[], make: () => string): string;
  /** Gives salts of 16 bytes that nobody can guess, and the same ones for the same inputs. */
  salts(inputs: readonly string[]): () => Buffer;
}

export type TemplateFunction = (args: Value[], run: Run) => Value;
