// What the checks read of an object.
import { fieldOf, type Live } from '../../../src/shared/kube/objects.ts';
import { conditionsOf } from '../../../src/shared/runtime/reporting/conditions.ts';
import { stranger, edited } from '../user.ts';

export function isForeign(live: Live | undefined): boolean {
  return live?.metadata.labels?.[stranger] !== undefined;
}

/** A key that somebody has edited is theirs, and stays if it is no longer wanted. */
export function dataOf(live: Live | undefined): object {
  const entries = Object.entries(fieldOf(live, 'data') ?? {});
  return Object.fromEntries(entries.filter(([, value]) => value !== edited));
}

export const readyOf = (live: Live): ReturnType<typeof conditionsOf>[number] | undefined =>
  conditionsOf(live).find(({ type }) => type === 'Ready');
