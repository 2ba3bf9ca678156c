import { withoutFingerprint, type SourceRef, type VersionQuery } from '../shared/unstable.ts';
import type { Dialect } from './dialect.ts';
import type { Writer } from './writer.ts';

/** A key's value. */
export interface Stored {
  bytes: Uint8Array;
  /**
   * Differs whenever the value may, even across deletion and re-creation. It shows in status, so it is
   * never a hash of the value. Without one, each version check has the value read again.
   */
  version?: string;
  /** The version alone does not tell this value from every other, so a fingerprint of the value joins it. */
  mayRepeat?: true;
  /** When it was last changed, in milliseconds since the epoch. For a store with no `versionAt`. */
  changedAt?: number;
  /** Parameter Store keeps it encrypted. */
  isSecureString?: true;
  /** It is from a replica, and so may be older than what a reader has. It goes with `Store.isLater`. */
  mayLag?: true;
}

export type Tags = Record<string, string>;

export interface Search {
  /** Empty for everything. */
  path: string;
  tags: Tags;
}

export interface Listed {
  /** The full name, as the store shows it. */
  name: string;
  /** The rest of the name, after the path that was searched. */
  rest: string;
  /** What to read it by. */
  key: string;
  /** As the listing has it, so that the key can be left out unread. Its value has the last word. */
  isSecureString?: true;
}

/** A version, the value itself, `missing`, or undefined if the store will not tell. */
export type Checked = string | Stored | undefined;

/** What a key that ends in a slash holds: the values under it, their fields, or nothing special. */
export type Folders = 'values' | 'fields' | 'none';

/** One tenant's client of one store. A spec that needs a method which it lacks is refused. */
export interface Store {
  /** Names the store in a message. */
  title: string;
  /**
   * The key's full name, the same however it was spelt: `StoreName/…/key`. Change events, holds and
   * status use it. It comes before every read, makes no call, and throws if the key is not granted.
   */
  locate(ref: SourceRef): string;
  /** Returns nothing only if the store confirms that there is no such value. */
  read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined>;
  /** Makes one real, authenticated call, and throws if it was not answered. */
  reach(signal: AbortSignal): Promise<void>;

  /** Tenants share their reads if this is equal. Default: only within a namespace, for the same spec. */
  identity?: string;
  /** Put before each key of a spec, but not before the path of a search. */
  prefix?: string;
  /** Default: `none`. */
  folders?: Folders;
  /** Where an entry's fields do not mean what they do in most stores. */
  dialect?: Dialect;
  /**
   * The current version of each key, if there is a cheaper way than to read one after another. One that
   * may lag is enough to confirm `expected`.
   */
  versions?(queries: readonly VersionQuery[], signal: AbortSignal): Promise<Checked>[];
  /** Whether such a change of version always has an event. An alarm then tells of one that had none. */
  announces?(ref: SourceRef, from: string, to: string): boolean;
  /**
   * Reads an old version, for a hold, a delay or a rollback. It may give another, if the key was made
   * anew. For a rollback, the version is text that a person has typed.
   */
  readOld?(ref: SourceRef, shownVersion: string, signal: AbortSignal): Promise<Stored | undefined>;
  /** The version that was current at a time, in milliseconds since the epoch. */
  versionAt?(ref: SourceRef, time: number, signal: AbortSignal): Promise<string | undefined>;
  /**
   * The version that was current before another, both as they are shown, even if it can no longer be
   * read. Nothing, if the store cannot tell.
   */
  versionBefore?(
    ref: SourceRef,
    shownVersion: string,
    signal: AbortSignal,
  ): Promise<string | undefined>;
  /** Whether it is certain that a version was made after another, and after a reader took that one. */
  isLater?(
    ref: SourceRef,
    version: string,
    than: { version: string; since: number },
    signal: AbortSignal,
  ): Promise<boolean>;
  /** The stage or label that a ref follows, empty for the current value. Default: the ref's version. */
  trackOf?(ref: SourceRef): string;
  tags?(ref: SourceRef, signal: AbortSignal): Promise<Tags | undefined>;
  /** As `locate`, for a search. It goes with `list`. */
  locateSearch?(search: Search): string;
  /** Goes through all that is under the path. It may give null for what the search leaves out. */
  list?(search: Search, signal: AbortSignal): AsyncIterable<Listed | null>;
  /** Renews a credential that would expire unused. Returns the seconds until it must be called again. */
  keepAlive?(signal: AbortSignal): Promise<number | undefined>;
  /**
   * Whether `locate` would refuse a key that `list` gave. A search may drop thousands, and this words no error.
   * @internal
   */
  isOutsideGrants?: (key: string) => boolean;
  /**
   * Loads the write side, for a push.
   * @internal
   */
  writer?: () => Promise<Writer>;
}

/** What people see of a version: the part after any `#` and before any `@`. */
export const shownVersion = (version: string): string =>
  withoutFingerprint(version).replace(/^.*#|@[^#]*$/g, '');

/** For a store that counts a key's versions from 1. */
export const isVersionNumber = (text: string): boolean => /^[1-9]\d{0,8}$/.test(text);

export const numberBefore = (version: string): string | undefined =>
  isVersionNumber(version) && version !== '1' ? String(Number(version) - 1) : undefined;

/** The key that a backend asks about, to learn whether its store answers. */
export const probeName = 'outrigger/probe';

export function hasTags(actual: Tags | undefined, wanted: Tags): boolean {
  return Object.entries(wanted).every(([name, value]) => actual?.[name] === value);
}
