export interface SourceRef {
  key: string;
  /** Which of the key's values, in the store's own terms. Absent: the current one. */
  version?: string;
}

/** Everything that the runtime knows of a backend. One source acts for one namespace. */
export interface Source<V> {
  /**
   * The name under which changes to a key are announced, the same however the key was spelt.
   * Throws if the namespace may not read the key. Makes no call.
   */
  locate(ref: SourceRef): string;

  /** Returns nothing only if the store confirms that there is no such value. */
  read(ref: SourceRef, signal: AbortSignal): Promise<Reading<V> | undefined>;

  /**
   * The current version of each ref, in order: `missing` if there is none, and undefined if the
   * store will not tell. Each answer fails by itself. A cheap one that may lag is good enough to
   * confirm `expected`.
   */
  versions(queries: readonly VersionQuery[], signal: AbortSignal): Promise<string | undefined>[];
}

export interface Reading<V> {
  value: V;
  /** Differs whenever the value may, even across deletion and re-creation. Never a hash of it. */
  version: string;
}

export interface VersionQuery {
  ref: SourceRef;
  expected: string | undefined;
}

/** A backend's word that a key has changed. Only a hint. */
export interface SourceChange {
  /** As `Source.locate` gives it. */
  location: string;
  /** As `Source.read` gives it, if the event tells. */
  version?: string;
  /** The store may serve the old value for a while yet. */
  mayLag: boolean;
}
