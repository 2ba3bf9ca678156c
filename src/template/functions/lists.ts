import { limits, type Budget } from '../budget.ts';
import { refuse } from '../errors.ts';
import { deepEqual, isTrue, type Value } from '../values.ts';
import { anything, define, indexable, int, list, variadic, withMust } from './define.ts';
import type { Functions } from './define.ts';
import { toInteger } from './numbers.ts';
import { sliceOf } from './text/strings.ts';

const listOf = variadic([], anything, (_, items) => items);
const append = define([list, anything], ([items, item]) => [...items, item]);

export const lists: Functions = {
  list: listOf,
  tuple: listOf,
  concat: variadic([], list, (_, all) => all.flat()),
  ...withMust({
    append,
    push: append,
    prepend: define([list, anything], ([items, item]) => [item, ...items]),
    first: define([indexable], ([items]) => items[0] ?? null),
    last: define([indexable], ([items]) => items.at(-1) ?? null),
    rest: define([list], ([items]) => items.slice(1)),
    initial: define([list], ([items]) => items.slice(0, -1)),
    reverse: define([list], ([items]) => items.toReversed()),
    compact: define([list], ([items]) => items.filter(isTrue)),
    uniq: define([list], ([items], { budget }) => unique(items, budget)),
    without: variadic([list], anything, ([items], omitted, { budget }) =>
      items.filter((item) => !includes(omitted, item, budget)),
    ),
    has: define([anything, anything], ([item, items], { budget }) =>
      includes(indexable.accept(items ?? [], budget) ?? refuse('it needs a list'), item, budget),
    ),
    slice: variadic([anything], anything, ([all], bounds, { budget }) => {
      const items = typeof all === 'string' ? all : list.accept(all, budget);
      if (items === undefined) refuse('it needs a list or a string');
      if (typeof items === 'string') budget.scan(items.length);
      else if (items.length === 0) return null;
      const [start = 0, end = items.length] = bounds.map((at) => Number(toInteger(at, budget)));
      return sliceOf(items, start, end);
    }),
    chunk: define([int, list], ([size, items], { budget }) => {
      if (size < 1) refuse('the size must be at least 1');
      const length = Math.ceil(items.length / size);
      budget.spend(length * 2);
      return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
    }),
  }),
};

function includes(items: Value[], wanted: Value, budget: Budget): boolean {
  return items.some((item) => deepEqual(item, wanted, budget));
}

function unique(items: Value[], budget: Budget): Value[] {
  const strings = new Set<string>();
  const others: Value[] = [];
  return items.filter((item) => {
    if (typeof item !== 'string' || item.length > limits.keyBytes) {
      return !includes(others, item, budget) && others.push(item) > 0;
    }
    budget.scan(item.length + 32);
    return strings.size < strings.add(item).size;
  });
}
