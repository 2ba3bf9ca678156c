import type { Cluster, Source } from '../shared/unstable.ts';
import type { Provider } from './providers.ts';

/** On whose behalf a backend is used. Without a namespace, it can be reached but nothing read. */
export interface Tenant {
  cluster: Cluster;
  namespace: string | undefined;
}

export interface RemoteValue {
  bytes: Uint8Array;
  /** The version as the store's own console shows it. Tags have none, and some stores keep none. */
  version?: string;
  /** Tells this value from any other of any backend, if it has a version. */
  stamp: string;
  /** Parameter Store keeps it encrypted. */
  isSecureString?: true;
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

/** What a key that ends in a slash holds: the values under it, their fields, or nothing special. */
export type Folders = 'values' | 'fields' | 'none';

/** One tenant's view of one store. Either source can check the versions of both. */
export interface Backend {
  /** Names the store in a message. */
  title: string;
  folders: Folders;
  /** Gives a key's value or, for a ref from `tagsRef`, its tags as JSON. */
  values: Source<RemoteValue>;
  /** Gives what a ref from `searchRef` finds, in order. It may hold keys that are not granted. */
  names: Source<Listed[]>;
  /** Makes one real, authenticated call, and throws if it was not answered. */
  reach(signal: AbortSignal): Promise<void>;
  /** Renews a credential that would expire unused. Returns the seconds until it must be called again. */
  keepAlive(signal: AbortSignal): Promise<number | undefined>;
}

/** Checks the grants for servers and roles. It makes no call but to log in to AWS. */
export type OpenBackend = (provider: Provider, tenant: Tenant) => Promise<Backend>;
