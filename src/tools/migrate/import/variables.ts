// Flux's `${…}`, which import passes through as it stands.
import type { Fault, Path } from '../../../controllers/external/eso/fit.ts';
import { isRecord } from '../../../shared/kube/objects.ts';

/** `${1}` is a group of a rewrite's pattern, and `$${x}` is escaped. */
const variable = /(?<!\$)\$\{[A-Za-z_][^{}]*\}/g;

export function variablesIn(value: unknown, path: Path = []): Fault[] {
  if (Array.isArray(value)) return value.flatMap((each, i) => variablesIn(each, [...path, i]));
  if (isRecord(value))
    return Object.entries(value).flatMap(([name, each]) => variablesIn(each, [...path, name]));
  const names = new Set(typeof value === 'string' ? value.match(variable) : []);
  const message = `${[...names].join(', ')} is copied as it is. import cannot check the value that will replace it`;
  return names.size > 0 ? [{ path, message }] : [];
}
