import { createHash } from 'node:crypto';

/** A short, stable name for some names. Never for values: those could be guessed from it. */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

/** A stable number for a name, from 0 up to 1. */
export const fractionOf = (name: string): number =>
  parseInt(digest(name).slice(0, 4), 16) / 0x10000;

/** The name of an object that goes with another, such as `db-backup-1a2b3c4d`. Any name fits in it. */
export function derivedName(name: string, role: string, hash: string): string {
  return `${name.slice(0, 200).replace(/[.-]+$/, '')}-${role}-${hash.slice(0, 8)}`;
}
