import pLimit from 'p-limit';
import { digest } from '../shared/util/digest.ts';
import type { Clock } from '../shared/util/system.ts';
import { RetryableError } from '../shared/index.ts';
import type { History, Reading, Source, SourceRef, VersionQuery } from '../shared/unstable.ts';
import type { Backend, Listed, RemoteValue, Search } from './backend.ts';
import { SharedReads } from './shared-reads.ts';
import { shownVersion, unversioned, type Store, type Stored } from './store.ts';
import { isTagsRef, searchOf, tagsText } from './views.ts';

const maxNames = 10_000;

type Read<V> = (ref: SourceRef, signal: AbortSignal) => Promise<Reading<V> | undefined>;

/** Returns what makes a store a backend. All the backends that it makes share their reads. */
export function backendMaker(clock: Clock): (store: Store) => Backend {
  const values = new SharedReads<RemoteValue>(clock, 500);
  const names = new SharedReads<Listed[]>(clock, 20);
  return (store) => ({
    title: store.title,
    folders: store.folders,
    values: {
      ...sourceOf(store, values, (ref, signal) => readValue(store, ref, signal)),
      history: historyOf(store, values),
    },
    names: sourceOf(store, names, async (ref, signal) => {
      const search = searchOf(ref);
      return search && readNames(store, search, signal);
    }),
    reach: (signal) => store.reach(signal),
    keepAlive: async (signal) => store.keepAlive?.(signal),
  });
}

function sourceOf<V>(store: Store, shared: SharedReads<V>, read: Read<V>): Source<V> {
  return {
    locate: (ref) => locate(store, ref),
    // To locate is to check the grant, so that comes before any reading of another tenant's.
    read: async (ref, signal, freshness) => {
      const id = digest(store.identity, locate(store, ref), ref.key, ref.version, ref.view);
      return shared.read(id, freshness, () => read(ref, signal));
    },
    versions: (queries, signal) => versions(store, queries, signal),
    announces: (ref, from, to) => ref.view === undefined && !!store.announces?.(ref, from, to),
  };
}

function historyOf(store: Store, shared: SharedReads<RemoteValue>): History<RemoteValue> {
  return {
    trackOf: (ref) => (ref.view ? `(${ref.view})` : (store.trackOf?.(ref) ?? ref.version ?? '')),
    shown: shownVersion,
    recall: (ref, version, signal, { since }) =>
      shared.read(digest(store.identity, store.locate(ref), ref, version), { since }, async () => {
        const stored = await store.readOld?.(ref, shownVersion(version), signal);
        return stored?.version === version ? stamped(store, ref, stored) : undefined;
      }),
    versionAt: async (ref, time, signal) =>
      ref.view === undefined ? store.versionAt?.(ref, time, signal) : undefined,
  };
}

function locate(store: Store, ref: SourceRef): string {
  const search = searchOf(ref);
  return search ? store.locateSearch(search) : store.locate(ref);
}

async function readValue(
  store: Store,
  ref: SourceRef,
  signal: AbortSignal,
): Promise<Reading<RemoteValue> | undefined> {
  const stored = await (isTagsRef(ref) ? readTags(store, ref, signal) : store.read(ref, signal));
  return stored && stamped(store, ref, stored);
}

function stamped(store: Store, ref: SourceRef, { value, version }: Stored): Reading<RemoteValue> {
  const content = version === unversioned && { content: value.bytes };
  return { value: { ...value, stamp: `${store.locate(ref)}#${version}` }, version, ...content };
}

async function readTags(
  store: Store,
  ref: SourceRef,
  signal: AbortSignal,
): Promise<Stored | undefined> {
  const tags = await store.tags(ref, signal);
  return tags && { value: { bytes: Buffer.from(tagsText(tags)) }, version: unversioned };
}

/** Each match is read by itself and has its own version, so this one is of the listing alone. */
async function readNames(
  store: Store,
  search: Search,
  signal: AbortSignal,
): Promise<Reading<Listed[]>> {
  const found = new Map<string, Listed>();
  let seen = 0;
  for await (const listed of store.list(search, signal)) {
    if (listed) found.set(listed.name, listed);
    if (++seen <= maxNames) continue;
    // With no listing there is no version to check, so only a retry would notice the mend.
    throw new RetryableError(
      'TooManyMatches',
      `${store.title} has over ${maxNames} keys under ${JSON.stringify(search.path)}. Give a longer path.`,
    );
  }
  const value = [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const lines = value.map(({ name, isSecureString }) => (isSecureString ? [name, 'secure'] : name));
  return { value, version: digest(lines) };
}

function versions(
  store: Store,
  queries: readonly VersionQuery[],
  signal: AbortSignal,
): Promise<string | undefined>[] {
  const ofValues = queries.filter(({ ref }) => ref.view === undefined);
  const answers = store.versions(ofValues, signal);
  const byQuery = new Map(ofValues.map((query, index) => [query, answers[index]]));
  const limit = pLimit(2);
  return queries.map(async (query) => {
    const search = searchOf(query.ref);
    return search ? (await limit(readNames, store, search, signal)).version : byQuery.get(query);
  });
}
