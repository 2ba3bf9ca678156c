import { decodingSteps, joined, type Budget } from '../../budget.ts';
import { decode, encode } from '../../bytes.ts';
import { refuse } from '../../errors.ts';
import { textOf } from '../../text/printf.ts';
import { quote } from '../../text/quote.ts';
import { charactersOf } from '../../text/verbs.ts';
import { sorted, StringDict, type TemplateFunction, type Value } from '../../values.ts';
import {
  anything,
  count,
  define,
  int,
  refined,
  text,
  variadic,
  type Functions,
} from '../define.ts';

/** A string as characters. What is made from it needs `encode`. */
export const letters = refined(text, (bytes, budget) => {
  budget.spend(decodingSteps(bytes));
  return decode(bytes);
});

const trimAll = define([text, text], ([cut, bytes], { budget }) => {
  const set = new Set(charactersOf(cut, budget));
  const characters = charactersOf(bytes, budget);
  const isKept = (character: string): boolean => !set.has(character);
  const end = characters.findLastIndex(isKept) + 1;
  return encode(characters.slice(characters.findIndex(isKept), end).join(''));
});

export const strings: Functions = {
  hello: define([], () => 'Hello!'),
  toString: define([anything], ([value], { budget }) => textOf(value, budget)),
  toStrings: define([anything], ([value], { budget }) => stringsOf(value, budget)),
  quote: spaced((bytes, budget) => quote(bytes, budget)),
  squote: spaced((bytes) => `'${bytes}'`),
  cat: spaced((bytes) => bytes),
  trim: define([letters], ([all], { budget }) => encode(trimmed(all, budget))),
  trimAll,
  trimall: trimAll,
  trimPrefix: define([text, text], ([prefix, all]) =>
    all.startsWith(prefix) ? all.slice(prefix.length) : all,
  ),
  trimSuffix: define([text, text], ([suffix, all]) =>
    all.endsWith(suffix) ? all.slice(0, all.length - suffix.length) : all,
  ),
  contains: define([text, text], ([part, all], { budget }) => {
    payForSearch(part, all, budget);
    return all.includes(part);
  }),
  hasPrefix: define([text, text], ([prefix, all]) => all.startsWith(prefix)),
  hasSuffix: define([text, text], ([suffix, all]) => all.endsWith(suffix)),
  repeat: define([count, text], ([times, bytes], { budget }) => {
    budget.allocate(times * bytes.length);
    return bytes && bytes.repeat(times);
  }),
  trunc: define([int, text], ([size, all]) => (size < 0 ? all.slice(size) : all.slice(0, size))),
  substr: define([int, int, text], ([start, end, all]) =>
    sliceOf(
      all,
      Math.max(start, 0),
      start >= 0 && (end < 0 || end > all.length) ? all.length : end,
    ),
  ),
  indent: define([count, text], ([width, all], { budget }) => indented(width, all, budget)),
  nindent: define([count, text], ([width, all], { budget }) => `\n${indented(width, all, budget)}`),
  replace: define([text, text, text], ([old, replacement, all], { budget }) => {
    const parts = split(old, all, budget);
    return joined(old === '' ? ['', ...parts, ''] : parts, replacement, budget);
  }),
  plural: define([text, text, int], ([one, many, number]) => (number === 1 ? one : many)),
  join: define([text, anything], ([separator, items], { budget }) =>
    joined(stringsOf(items, budget), separator, budget),
  ),
  sortAlpha: define([anything], ([items], { budget }) =>
    sorted(Array.isArray(items) ? stringsOf(items, budget) : [textOf(items, budget)], budget),
  ),
  splitList: define([text, text], ([separator, all], { budget }) => split(separator, all, budget)),
  split: define([text, text], ([separator, all], { budget }) =>
    numbered(split(separator, all, budget), budget),
  ),
  splitn: define([text, int, text], ([separator, most, all], { budget }) => {
    const parts = most === 0 ? [] : split(separator, all, budget);
    if (most > 0 && parts.length > most) parts.push(parts.splice(most - 1).join(separator));
    return numbered(parts, budget);
  }),
};

export function sliceOf<T extends string | Value[]>(all: T, start: number, end: number): T {
  if (start < 0 || start > end || end > all.length) refuse('the bounds are out of range');
  return all.slice(start, end) as T;
}

function spaced(wrap: (bytes: string, budget: Budget) => string): TemplateFunction {
  return variadic([], anything, (_, values, { budget }) => {
    const parts = stringsOf(values, budget).map((bytes) => wrap(bytes, budget));
    return joined(parts, ' ', budget);
  });
}

function stringsOf(value: Value, budget: Budget): string[] {
  const items = Array.isArray(value) ? value : [value];
  budget.spend(items.length / 2);
  return items.filter((item) => item !== null).map((item) => textOf(item, budget));
}

function trimmed(all: string, budget: Budget): string {
  const start = all.search(/\P{White_Space}/u);
  if (start < 0) return '';
  let end = all.length;
  for (; /\p{White_Space}/u.test(all.charAt(end - 1)); end--) budget.spend(0.5);
  return all.slice(start, end);
}

function indented(width: number, all: string, budget: Budget): string {
  budget.allocate(width);
  const margin = ' '.repeat(width);
  return margin + joined(split('\n', all, budget), `\n${margin}`, budget);
}

/** V8's search is linear for a part of up to 250 bytes, and may be quadratic for a longer one. */
function payForSearch(part: string, all: string, budget: Budget): void {
  budget.scan(all.length * Math.max(part.length / 64, 1));
}

function split(separator: string, all: string, budget: Budget): string[] {
  if (separator === '') {
    budget.spend(all.length);
    return charactersOf(all, budget).map(encode);
  }
  payForSearch(separator, all, budget);
  for (
    let at = all.indexOf(separator);
    at >= 0;
    at = all.indexOf(separator, at + separator.length)
  ) {
    budget.spend(1);
  }
  return all.split(separator);
}

function numbered(parts: string[], budget: Budget): StringDict {
  budget.spend(parts.length * 3);
  return new StringDict(parts.map((part, index) => [`_${index}`, part]));
}
