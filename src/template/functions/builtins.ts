import { joined, replaced, type Budget } from '../budget.ts';
import { hexOf, strayByte } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { print, printf, textOf } from '../text/printf.ts';
import { replacedCharacters } from '../text/quote.ts';
import {
  deepEqual,
  Dict,
  isTrue,
  kindOf,
  numberOf,
  type TemplateFunction,
  type Value,
} from '../values.ts';
import { anything, define, text, variadic, type Functions } from './define.ts';

const htmlEscapes = new Map(
  Object.entries({ '"': '&#34;', "'": '&#39;', '&': '&amp;', '<': '&lt;', '>': '&gt;' }),
);

/** The functions of `text/template` itself. The evaluator holds `and` and `or`. */
export const builtins: Functions = {
  not: define([anything], ([value]) => !isTrue(value)),
  eq: variadic([anything, anything], anything, ([value, first], others, { budget }) =>
    [first, ...others].some((other) => equals(value, other, budget)),
  ),
  ne: define([anything, anything], ([a, b], { budget }) => !equals(a, b, budget)),
  lt: ordering((a, b) => a < b),
  le: ordering((a, b) => a <= b),
  gt: ordering((a, b) => !(a <= b)),
  ge: ordering((a, b) => !(a < b)),
  len: define([anything], ([value]) => {
    if (value instanceof Dict) return BigInt(value.size);
    if (typeof value === 'string' || Array.isArray(value)) return BigInt(value.length);
    return refuse('it needs a string, a list or a dict');
  }),
  index: variadic([anything], anything, ([start], keys, { budget }) =>
    keys.reduce((value, key) => itemOf(value, key, budget), start),
  ),
  print: variadic([], anything, (_, values, { budget }) => print(values, budget)),
  println: variadic([], anything, (_, values, { budget }) => {
    const texts = values.map((value) => textOf(value, budget));
    return `${joined(texts, ' ', budget)}\n`;
  }),
  printf: variadic([text], anything, ([format], values, { budget }) =>
    printf(format, values, budget),
  ),
  html: escaper((bytes, budget) =>
    replaced(bytes, /["'&<>\0]/g, (match) => htmlEscapes.get(match) ?? '\xef\xbf\xbd', budget),
  ),
  js: escaper((bytes, budget) =>
    replacedCharacters(bytes, /[\\'"<>&=]|(?![ \x7f])[\p{C}\p{Z}]/gu, jsEscape, budget),
  ),
  urlquery: escaper((bytes, budget) =>
    replaced(bytes, /[^\w.~-]/g, (byte) => (byte === ' ' ? '+' : percentEscape(byte)), budget),
  ),
};

export function percentEscape(byte: string): string {
  return `%${hexOf(byte.charCodeAt(0), 2).toUpperCase()}`;
}

function jsEscape(character: string): string {
  if ('\\\'"'.includes(character)) return `\\${character}`;
  if (strayByte(character) !== undefined) return character;
  return `\\u${hexOf(character.codePointAt(0) ?? 0, 4).toUpperCase()}`;
}

function escaper(escape: (bytes: string, budget: Budget) => string): TemplateFunction {
  return variadic([], anything, (_, values, { budget }) => {
    if (values.includes(null)) refuse('there is no value to escape');
    return escape(print(values, budget), budget);
  });
}

function equals(a: Value, b: Value, budget: Budget): boolean {
  if (a === null || b === null) return a === b;
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (kindOf(a) !== kindOf(b)) refuse('the values are of different types');
  if (Array.isArray(a) || a instanceof Dict) refuse('compare lists and dicts with `deepEqual`');
  return deepEqual(a, b, budget);
}

type Ordered = string | number | bigint;

function ordering(holds: (a: Ordered, b: Ordered) => boolean): TemplateFunction {
  return define([anything, anything], ([a, b], { budget }) => {
    const [x, y] = [numberOf(a), numberOf(b)];
    if (x !== undefined && y !== undefined) return holds(x, y);
    if (typeof a !== 'string' || typeof b !== 'string')
      refuse('it needs two numbers or two strings');
    budget.scan(a.length + b.length);
    return holds(a, b);
  });
}

function itemOf(owner: Value, key: Value, budget: Budget): Value {
  if (owner instanceof Dict) {
    const item = owner.get(text.accept(key, budget) ?? refuse("a dict's key must be a string"));
    return item === undefined ? owner.zero : item;
  }
  if (typeof owner !== 'string' && !Array.isArray(owner)) {
    refuse('it needs a string, a list or a dict');
  }
  const index = numberOf(key);
  if (typeof index !== 'bigint') refuse("a list's index must be an integer");
  if (index < 0 || index >= owner.length) refuse('the index is out of range');
  if (typeof owner !== 'string') return owner[Number(index)] ?? null;
  budget.scan(owner.length);
  return BigInt(owner.charCodeAt(Number(index)));
}
