import { joined, type Budget } from '../budget.ts';
import { refuse } from '../errors.ts';
import {
  fitsInt64,
  parseDigits,
  parseFloat64,
  parseInteger,
  shortestDigits,
} from '../text/numbers.ts';
import { textOf } from '../text/printf.ts';
import { numberOf, type TemplateFunction, type Value } from '../values.ts';
import {
  anything,
  define,
  float,
  int,
  int64,
  refined,
  text,
  variadic,
  type Functions,
} from './define.ts';

// sprig's arithmetic takes anything, and reads what is not a number as zero.
const integer = refined(anything, toInteger);
const real = refined(anything, toFloat);

const asInteger = define([integer], ([value]) => value);
const max = folding((a, b) => (a > b ? a : b));

export const numbers: Functions = {
  int: asInteger,
  int64: asInteger,
  float64: define([real], ([value]) => value),
  atoi: define([text], ([digits]) => clamped(parseDigits(digits, 10))),
  toDecimal: define([anything], ([value], { budget }) => {
    const digits = textOf(value, budget);
    budget.scan(digits.length);
    const parsed = parseDigits(digits, 8);
    return fitsInt64(parsed) ? parsed : 0n;
  }),
  add: variadic([], integer, (_, terms) => wrapped(terms.reduce((a, b) => a + b, 0n))),
  add1: define([integer], ([value]) => wrapped(value + 1n)),
  sub: define([integer, integer], ([a, b]) => wrapped(a - b)),
  mul: folding((a, b) => wrapped(a * b)),
  div: define([integer, integer], ([a, b]) => wrapped(a / divisor(b))),
  mod: define([integer, integer], ([a, b]) => a % divisor(b)),
  max,
  biggest: max,
  min: folding((a, b) => (a < b ? a : b)),
  addf: (args, run) => decimally(sum)([0, ...args], run),
  add1f: define([anything], ([value], run) => decimally(sum)([value, 1], run)),
  subf: decimally((a, b) => sum(a, { ...b, units: -b.units })),
  mulf: decimally((a, b) => ({ units: a.units * b.units, exponent: a.exponent + b.exponent })),
  divf: decimally(quotient),
  maxf: variadic([real], real, ([first], rest) => rest.reduce((a, b) => Math.max(a, b), first)),
  minf: variadic([real], real, ([first], rest) => rest.reduce((a, b) => Math.min(a, b), first)),
  ceil: define([real], ([value]) => Math.ceil(value)),
  floor: define([real], ([value]) => Math.floor(value)),
  round: variadic([real, int], float, ([value, places], [threshold = 0.5]) => {
    const scale = places < 0 ? 1 / Number(`1e${-places}`) : Number(`1e${places}`);
    const scaled = value * scale;
    return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
  }),
  until: define([int64], ([end], { budget }) => range(0n, end, end < 0n ? -1n : 1n, budget)),
  untilStep: define([int64, int64, int64], ([start, end, step], { budget }) =>
    range(start, end, step, budget),
  ),
  seq: variadic([], int64, (_, bounds, { budget }) => {
    const [start = 1n, step] = bounds.slice(0, -1);
    const end = bounds.at(-1);
    if (end === undefined || bounds.length > 3) return '';
    const direction = end < start ? -1n : 1n;
    const all = range(start, end + direction, step ?? direction, budget);
    budget.spend(all.length);
    return joined(all.map(String), ' ', budget);
  }),
};

export function toInteger(value: Value, budget: Budget): bigint {
  if (typeof value === 'string') {
    budget.spend(4 + value.length / 8);
    const parsed = parseInteger(value.replace(/^([+-]?\d*)\.\d*$/, '$1')) ?? 0n;
    return fitsInt64(parsed) ? parsed : 0n;
  }
  const number = numberOf(value) ?? (value === true ? 1n : 0n);
  if (typeof number === 'number' && !Number.isFinite(number)) refuse('a number is not finite');
  const whole = typeof number === 'number' ? BigInt(Math.trunc(number)) : number;
  return fitsInt64(whole) ? whole : refuse('a number does not fit in 64 bits');
}

function toFloat(value: Value, budget: Budget): number {
  if (typeof value !== 'string') return Number(numberOf(value) ?? value === true);
  budget.spend(4 + value.length / 8);
  return parseFloat64(value) ?? 0;
}

function wrapped(value: bigint): bigint {
  return BigInt.asIntN(64, value);
}

function clamped(value: bigint): bigint {
  if (fitsInt64(value)) return value;
  return value < 0n ? -(2n ** 63n) : 2n ** 63n - 1n;
}

function divisor(value: bigint): bigint {
  return value === 0n ? refuse('it divides by zero') : value;
}

function folding(combine: (a: bigint, b: bigint) => bigint): TemplateFunction {
  return variadic([integer], integer, ([first], rest) => rest.reduce(combine, first));
}

function range(start: bigint, end: bigint, step: bigint, budget: Budget): bigint[] {
  if (step === 0n) return [];
  const length = Math.max(Math.ceil(Number(end - start) / Number(step)), 0);
  budget.spend(length);
  return Array.from({ length }, (_, index) => start + BigInt(index) * step);
}

/** `units` × 10^`exponent`. sprig adds in decimal, so that 0.1 + 0.2 is 0.3. */
interface Decimal {
  units: bigint;
  exponent: number;
}

const divisionPlaces = 16;

function decimally(combine: (a: Decimal, b: Decimal) => Decimal): TemplateFunction {
  return variadic([real], real, ([first], rest, { budget }) => {
    let digits = 0;
    const { units, exponent } = rest.map(decimalOf).reduce((a, b) => {
      digits += 20 + Math.abs(b.exponent);
      budget.spend(digits + Math.abs(a.exponent));
      return combine(a, b);
    }, decimalOf(first));
    budget.spend(10);
    return Number(`${units}e${exponent}`);
  });
}

function decimalOf(value: number): Decimal {
  if (!Number.isFinite(value)) refuse('a number is not finite');
  const { digits, point } = shortestDigits(Math.abs(value));
  return { units: BigInt(digits) * (value < 0 ? -1n : 1n), exponent: point - digits.length };
}

function unitsAt({ units, exponent }: Decimal, wanted: number): bigint {
  return units * 10n ** BigInt(exponent - wanted);
}

function sum(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: unitsAt(a, exponent) + unitsAt(b, exponent), exponent };
}

/** Rounds half away from zero. */
function quotient(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  const doubled = (2n * unitsAt(a, exponent - divisionPlaces)) / divisor(unitsAt(b, exponent));
  return { units: doubled / 2n + (doubled % 2n), exponent: -divisionPlaces };
}
