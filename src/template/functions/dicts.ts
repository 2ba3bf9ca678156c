import type { Budget } from '../budget.ts';
import { refuse } from '../errors.ts';
import { textOf } from '../text/printf.ts';
import {
  Dict,
  isTrue,
  sortedEntries,
  StringDict,
  type TemplateFunction,
  type Value,
} from '../values.ts';
import { anything, define, dict, text, variadic, withMust, type Functions } from './define.ts';

const stepsPerDict = 6;

export const dicts: Functions = {
  dict: variadic([], anything, (_, pairs, { budget }) => {
    const made = newDict(pairs.length, budget);
    for (let at = 0; at < pairs.length; at += 2) {
      const [key = null, value = ''] = pairs.slice(at, at + 2);
      const name = textOf(key, budget);
      budget.scan(name.length);
      made.set(name, value);
    }
    return made;
  }),
  get: define([dict, text], ([from, key]) => (from.has(key) ? (from.get(key) ?? null) : '')),
  set: define([dict, text, anything], ([into, key, value]) => into.set(key, value)),
  unset: define([dict, text], ([from, key]) => {
    from.delete(key);
    return from;
  }),
  hasKey: define([dict, text], ([from, key]) => from.has(key)),
  pluck: variadic([text], dict, ([key], all, { budget }) => {
    budget.scan(key.length * all.length);
    return all.filter((one) => one.has(key)).map((one) => one.get(key) ?? null);
  }),
  keys: variadic([], dict, (_, all, { budget }) =>
    all.flatMap((one) => sortedEntries(one, budget).map(([key]) => key)),
  ),
  values: define([dict], ([from], { budget }) =>
    sortedEntries(from, budget).map(([, value]) => value),
  ),
  pick: variadic([dict], text, ([from], keys, { budget }) => {
    const made = newDict(keys.length, budget);
    for (const key of keys) if (from.has(key)) made.set(key, from.get(key) ?? null);
    return made;
  }),
  omit: variadic([dict], text, ([from], keys, { budget }) => {
    const made = newDict(from.size, budget);
    for (const [key, value] of from) made.set(key, value);
    for (const key of keys) made.delete(key);
    return made;
  }),
  dig: variadic([anything, anything, anything], anything, (first, others, { budget }) => {
    const keys = [...first, ...others];
    const [fallback = null, start = null] = keys.splice(-2);
    let value = start;
    for (const key of keys) {
      if (!(value instanceof Dict)) refuse('the path leads through something that is no dict');
      const item = value.get(text.accept(key, budget) ?? refuse('the keys must be strings'));
      if (item === undefined) return fallback;
      value = item;
    }
    return value;
  }),
  ...withMust({
    merge: merging(false),
    mergeOverwrite: merging(true),
    deepCopy: define([anything], ([value], { budget }) => copyOf(value, budget)),
  }),
};

function newDict(size: number, budget: Budget): Dict {
  budget.spend(stepsPerDict + size * 2);
  return new Dict();
}

function merging(overwrites: boolean): TemplateFunction {
  const merge = (into: Dict, from: Dict, budget: Budget): void => {
    for (const [key, value] of sortedEntries(from, budget)) {
      const present = into.get(key) ?? null;
      if (present instanceof Dict && value instanceof Dict) {
        budget.nested(() => merge(present, value, budget));
        if (present.size > 0) continue;
      }
      if (overwrites || (value !== null && !isTrue(present))) into.set(key, value);
    }
  };
  return variadic([dict], dict, ([into], sources, { budget }) => {
    for (const source of sources) merge(into, source, budget);
    return into;
  });
}

function copyOf(value: Value, budget: Budget): Value {
  if (Array.isArray(value)) {
    budget.spend(value.length + 1);
    return budget.nested(() => value.map((item) => copyOf(item, budget)));
  }
  if (!(value instanceof Dict)) return value;
  budget.spend(stepsPerDict + value.size * 2);
  const copy = value instanceof StringDict ? new StringDict() : new Dict();
  budget.nested(() => value.forEach((item, key) => copy.set(key, copyOf(item, budget))));
  return copy;
}
