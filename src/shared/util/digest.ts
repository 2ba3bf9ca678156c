import { createHash } from 'node:crypto';

/** A short, stable name for some names. Never for values: those could be guessed from it. */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
