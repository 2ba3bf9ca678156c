import { refuse } from '../errors.ts';
import { deepEqual, isTrue, kindOf, typeOf, type Value } from '../values.ts';
import { anything, boolean, define, text, variadic, type Functions } from './define.ts';

export const logic: Functions = {
  default: variadic([anything], anything, ([fallback], [given = null]) =>
    isTrue(given) ? given : fallback,
  ),
  empty: define([anything], ([value]) => !isTrue(value)),
  coalesce: variadic([], anything, (_, values) => values.find(isTrue) ?? null),
  all: variadic([], anything, (_, values) => values.every(isTrue)),
  any: variadic([], anything, (_, values) => values.some(isTrue)),
  ternary: define([anything, anything, boolean], ([yes, no, holds]) => (holds ? yes : no)),
  fail: define([text], () => refuse('its message is shown only if it is a string in quotes')),
  deepEqual: define([anything, anything], ([a, b], { budget }) => deepEqual(a, b, budget)),
  typeOf: define([anything], ([value]) => typeOf(value)),
  kindOf: define([anything], ([value]) => kindOf(value)),
  typeIs: define([text, anything], ([type, value]) => is(typeOf, type, value)),
  typeIsLike: define(
    [text, anything],
    ([type, value]) => is(typeOf, type, value) || is(typeOf, `*${type}`, value),
  ),
  kindIs: define([text, anything], ([kind, value]) => is(kindOf, kind, value)),
};

/** The engine's one type of integer answers to both of Go's names. */
function is(nameOf: (value: Value) => string, name: string, value: Value): boolean {
  return nameOf(value) === (name === 'int64' ? 'int' : name);
}
