// In most stores, `property` is a gjson path, `extract` splits a JSON object, and a `find` gives each match
// under its name. External Secrets Operator gives these other meanings in some, and manifests rely on that.
import type { SourceRef } from '../shared/unstable.ts';

/** What an entry asks of one key. */
export interface Use {
  key: string;
  version: string | undefined;
  /** Empty for none. */
  property: string;
  isExtract: boolean;
  /** `metadataPolicy` is `Fetch`. */
  isMetadata: boolean;
}

export type Keys = [name: string, value: Uint8Array][];

/** A part of a value, and perhaps a gjson path that goes on into it. Or, for an `extract`, the very keys. */
export type Selection = { bytes: Uint8Array; path?: string } | { keys: Keys };

export interface Dialect {
  /** What to read for an entry, if not the key's value or its tags. */
  refOf?: (use: Use) => SourceRef | undefined;
  /** Gives nothing if the value has no such property. */
  select?: (value: Uint8Array, use: Use) => Selection | undefined;
  /** `find.path` has no effect. */
  ignoresPath?: true;
  /** Whether a key that a `find` once gave is in a place where the backend still has it look. */
  isSearched?: (listed: string) => boolean;
  /** The view by which a `find` reads each match, if not as an entry would. */
  matchView?: string;
  /** What a `find` calls a key, and holds its pattern to. */
  nameOf?: (listed: string) => string;
  /** What one match of a `find` gives the target. `fits` tests the pattern. */
  keysOf?: (listed: string, value: Uint8Array, fits: (name: string) => boolean) => Keys;
  /** The pattern is left to `keysOf`, so all that is listed is read. */
  testsKeys?: true;
  /**
   * What the author may have meant by a key that does not exist.
   * @internal
   */
  missingAdvice?: (key: string) => string | undefined;
}

/** For a store in which a `find` reads a key otherwise than an entry does. */
export const foundView = 'found';

/** For a store whose metadata is more than its tags. */
export const metadataView = 'metadata';
export const metadataRef = (key: string): SourceRef => ({ key, view: metadataView });

/** For a store in which `property` has no effect. */
export const wholeValue: Dialect['select'] = (bytes) => ({ bytes });

/** The field of that very name, or else the one before the first dot, with the rest as a path. */
export function fieldAt(
  fields: ReadonlyMap<string, Uint8Array>,
  property: string,
): Selection | undefined {
  const exact = fields.get(property);
  if (exact) return { bytes: exact };
  const [, name = '', path] = /^([^.]+)\.(.+)$/s.exec(property) ?? [];
  const bytes = fields.get(name);
  return bytes && { bytes, path };
}

export const asFields = (texts: Record<string, string>): Map<string, Uint8Array> =>
  new Map(Object.entries(texts).map(([name, text]) => [name, Buffer.from(text)]));

/** For a store that keeps its value as JSON of its own, to be taken apart again by its dialect. */
export const jsonBytes = (value: unknown): Uint8Array => Buffer.from(JSON.stringify(value));
export const jsonIn = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes));
