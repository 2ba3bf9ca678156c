import type { Budget } from '../budget.ts';
import { refuse } from '../errors.ts';
import { Dict, numberOf, type Run, type TemplateFunction, type Value } from '../values.ts';

export type Functions = Record<string, TemplateFunction>;

/** Checks an argument, and pays for one pass over it. */
export interface Parameter<T> {
  expected: string;
  accept(value: Value, budget: Budget): T | undefined;
}

type Accepted<P> = { [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

export const anything: Parameter<Value> = { expected: 'a value', accept: (value) => value };

export const text: Parameter<string> = {
  expected: 'a string',
  accept(value, budget) {
    if (typeof value !== 'string') return undefined;
    budget.scan(value.length);
    return value;
  },
};

export const boolean: Parameter<boolean> = {
  expected: 'true or false',
  accept: (value) => (typeof value === 'boolean' ? value : undefined),
};

export const float: Parameter<number> = {
  expected: 'a number',
  accept(value) {
    const number = numberOf(value);
    return number === undefined ? undefined : Number(number);
  },
};

export const int64: Parameter<bigint> = {
  expected: 'an integer',
  accept(value) {
    const number = numberOf(value);
    return number !== undefined &&
      Number.isInteger(Number(number)) &&
      Math.abs(Number(number)) <= 2 ** 63
      ? BigInt(number)
      : undefined;
  },
};

/** For counts and places, where all that is past 2^53 is simply too large. */
export const int = refined(int64, Number);

export const count: Parameter<number> = {
  expected: 'an integer that is not negative',
  accept(value, budget) {
    const number = int.accept(value, budget);
    return number !== undefined && number >= 0 ? number : undefined;
  },
};

/** Costs nothing, for functions that look at one item. */
export const indexable: Parameter<Value[]> = {
  expected: 'a list',
  accept: (value) => (Array.isArray(value) ? value : undefined),
};

export const list = refined(indexable, (items, budget) => {
  budget.spend(items.length / 4);
  return items;
});

/** Costs nothing. Go passes nil as an empty map. */
export const dict: Parameter<Dict> = {
  expected: 'a dict',
  accept: (value) => (value === null ? new Dict() : value instanceof Dict ? value : undefined),
};

export function refined<A, B>(
  base: Parameter<A>,
  convert: (value: A, budget: Budget) => B,
): Parameter<B> {
  return {
    expected: base.expected,
    accept(value, budget) {
      const accepted = base.accept(value, budget);
      return accepted === undefined ? undefined : convert(accepted, budget);
    },
  };
}

export function define<const P extends Parameter<unknown>[]>(
  parameters: P,
  body: (args: Accepted<P>, run: Run) => Value,
): TemplateFunction {
  return (args, run) => {
    if (args.length !== parameters.length) refuseCount(`${parameters.length}`, args);
    return body(acceptAll(parameters, args, run), run);
  };
}

export function variadic<const P extends Parameter<unknown>[], R>(
  parameters: P,
  others: Parameter<R>,
  body: (args: Accepted<P>, rest: R[], run: Run) => Value,
): TemplateFunction {
  const { length } = parameters;
  return (args, run) => {
    if (args.length < length) refuseCount(`at least ${length}`, args);
    const first = acceptAll(parameters, args, run);
    const rest = args.slice(length).map((arg, index) => accept(others, arg, length + index, run));
    return body(first, rest, run);
  };
}

/** Adds each function's `mustX` twin. Where both stop the template on an error, they are one. */
export function withMust(functions: Functions): Functions {
  const twins = Object.entries(functions).map(
    ([name, call]) => [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, call] as const,
  );
  return { ...functions, ...Object.fromEntries(twins) };
}

function acceptAll<P extends Parameter<unknown>[]>(all: P, args: Value[], run: Run): Accepted<P> {
  return all.map((one, index) => accept(one, args[index] ?? null, index, run)) as Accepted<P>;
}

function accept<T>(parameter: Parameter<T>, arg: Value, index: number, { budget }: Run): T {
  const accepted = parameter.accept(arg, budget);
  if (accepted === undefined) refuse(`argument ${index + 1} must be ${parameter.expected}`);
  return accepted;
}

function refuseCount(wanted: string, args: Value[]): never {
  refuse(`it takes ${wanted} argument${/\b1$/.test(wanted) ? '' : 's'}, not ${args.length}`);
}
