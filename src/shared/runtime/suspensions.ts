// A person's word that a cluster, or one object, is not to be reconciled.
import * as z from 'zod';
import { Key, keyText } from '../messages/key.ts';
import { clipped, type Result } from './result.ts';

export const Signed = z.object({
  /** The ARN of whoever asked. */
  by: z.string(),
  time: z.string(),
  reason: z.string().optional(),
});
export type Signed = z.infer<typeof Signed>;

/** Without an object, of the whole cluster. */
export const Suspension = Signed.extend({ object: Key.optional() });
export type Suspension = z.infer<typeof Suspension>;

export function suspensionOf(
  overrides: { suspensions: Suspension[] } | undefined,
  object?: Key,
): Suspension | undefined {
  const wanted = object && keyText(object);
  return overrides?.suspensions.find((each) => (each.object && keyText(each.object)) === wanted);
}

/** Such as `by arn:… since 2026-01-01T00:00:00Z (bad password)`. */
export function signature({ by, time, reason }: Signed): string {
  return `by ${by} since ${time}${reason ? ` (${reason})` : ''}`;
}

export function suspendedBy(suspension: Suspension): Result {
  const what = suspension.object ? 'It' : 'The cluster';
  const message = `${what} is suspended ${signature(suspension)}. To end that, run: outrigger resume`;
  return clipped({ state: 'progressing', reason: 'Suspended', message });
}
