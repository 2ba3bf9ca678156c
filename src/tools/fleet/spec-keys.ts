// A status names each key with its backend's prefix, but people know it as the spec writes it.
import * as z from 'zod';
import type { SourceInUse } from '../../controllers/external/kinds/sync.ts';

const Ref = z.object({ key: z.string().optional() }).optional();
const Entries = z.array(z.object({ remoteRef: Ref, extract: Ref })).default([]);
const KeysInSpec = z
  .object({ data: Entries, dataFrom: Entries })
  .transform(({ data, dataFrom }) =>
    [...data, ...dataFrom].flatMap(({ remoteRef, extract }) => (remoteRef ?? extract)?.key ?? []),
  )
  .catch([]);

/** Pairs of a source's key and the spec's, for the sources where those differ. */
export function specKeysOf(spec: unknown, sources: readonly SourceInUse[]): [string, string][] {
  const written = new Set(KeysInSpec.parse(spec));
  return sources
    .filter(({ key, foundBy }) => foundBy === undefined && !written.has(key))
    .flatMap(({ key }): [string, string][] => {
      const endings = Array.from({ length: key.length }, (_, start) => key.slice(start));
      const longest = endings.find((ending) => written.has(ending));
      return longest === undefined ? [] : [[key, longest]];
    });
}
