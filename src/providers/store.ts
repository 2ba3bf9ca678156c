import type { Reading, SourceRef, VersionQuery } from '../shared/unstable.ts';
import type { Folders, Listed, RemoteValue, Search, Tags } from './backend.ts';

export type Stored = Reading<Omit<RemoteValue, 'stamp'>>;

/** The version of what a store keeps none for. No check confirms it, so each has it read again. */
export const unversioned = 'unversioned';

/** A version is the console's own, after any `#` and before any `@`. */
export const shownVersion = (version: string): string => version.replace(/^.*#|@[^#]*$/g, '');

/** What is particular to one kind of store. The methods mean what those of a `Source` do. */
export interface Store {
  title: string;
  folders: Folders;
  /** Equal for two tenants only if the store would give both the same answers. */
  identity: string;
  locate(ref: SourceRef): string;
  locateSearch(search: Search): string;
  read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined>;
  versions(queries: readonly VersionQuery[], signal: AbortSignal): Promise<string | undefined>[];
  announces?(ref: SourceRef, from: string, to: string): boolean;
  /** Absent if it keeps no old versions. It may give another, if the key was made anew. */
  readOld?(ref: SourceRef, shownVersion: string, signal: AbortSignal): Promise<Stored | undefined>;
  versionAt?(ref: SourceRef, time: number, signal: AbortSignal): Promise<string | undefined>;
  /** Absent if that is the ref's version, and nothing in its key. */
  trackOf?(ref: SourceRef): string;
  tags(ref: SourceRef, signal: AbortSignal): Promise<Tags | undefined>;
  /** Goes through all that is under the path. It may give null for what the search leaves out. */
  list(search: Search, signal: AbortSignal): AsyncIterable<Listed | null>;
  reach(signal: AbortSignal): Promise<void>;
  keepAlive?(signal: AbortSignal): Promise<number | undefined>;
}

export function hasTags(actual: Tags | undefined, wanted: Tags): boolean {
  return Object.entries(wanted).every(([name, value]) => actual?.[name] === value);
}
