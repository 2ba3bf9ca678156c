/** In the order of the path. */
export const links = [
  'crds',
  'rbac',
  'watcher',
  'queue',
  'function',
  'reach',
  'grants',
  'events',
] as const;
export type Link = (typeof links)[number];

/** The CLI's JSON, so fields may only be added. */
export type Check =
  { state: 'ok' } | { state: 'unchecked' } | { state: 'broken'; cause: string; mend: string };

export const ok: Check = { state: 'ok' };
export const unchecked: Check = { state: 'unchecked' };
export const broken = (cause: string, mend: string): Check => ({ state: 'broken', cause, mend });

const mostNamed = 5;

export function some(names: readonly string[]): string {
  const more = names.length - mostNamed;
  return names.slice(0, mostNamed).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
