import { digest } from '../../util/digest.ts';
import type { KeyWithHub } from '../../messages/key.ts';

/** For a controller's writes to its own object. It is also the name of its finalizer. */
export function statusManagerOf(controller: string): string {
  return `outrigger.dev/${controller}`;
}

/** One for each owner, or two owners of one object would erase each other's fields. */
export function childManagerOf(
  controller: string,
  { group, kind, namespace, name, hub }: KeyWithHub,
): string {
  return `outrigger.dev/${controller}/${digest(group, kind, namespace, name, ...(hub ? [hub] : []))}`;
}
