import { isUint8Array } from 'node:util/types';
import pLimit from 'p-limit';
import * as z from 'zod';
import { digest } from '../shared/util/digest.ts';
import type { Clock } from '../shared/util/system.ts';
import { RetryableError } from '../shared/index.ts';
import {
  missing,
  type History,
  type Reading,
  type Source,
  type SourceRef,
  type VersionQuery,
} from '../shared/unstable.ts';
import { CircuitBreaker } from './circuit-breaker.ts';
import { invalidRef, providerError } from './faults.ts';
import { SharedReads } from './shared-reads.ts';
import { shownVersion, type Listed, type Search, type Store, type Stored } from './store.ts';
import { isTagsRef, searchOf, tagsText } from './views.ts';

export interface RemoteValue extends Omit<Stored, 'version'> {
  /** The version as the store's own console shows it. Tags have none, and some stores keep none. */
  version?: string;
  /** Tells this value from any other of any backend, if it has a version. */
  stamp: string;
}

/** A store as the runtime reads it. Either source can check the versions of both. */
export interface Backend extends Required<
  Pick<Store, 'title' | 'prefix' | 'folders' | 'reach' | 'keepAlive'>
> {
  /** Gives a key's value or, for a ref from `tagsRef`, its tags as JSON. */
  values: Source<RemoteValue>;
  /** Gives what a ref from `searchRef` finds, in order. It may hold keys that are not granted. */
  names: Source<Listed[]>;
}

/** What is known of a store besides what it says itself. */
export interface Opening extends Pick<Source<unknown>, 'identity' | 'isGlobal'> {
  /** Equal for the tenants of one cluster that call the same server. */
  server?: string;
  namespace?: string;
}

const maxNames = 10_000;

/** The version of what a store keeps none for. No check confirms it, so each has it read again. */
const unversioned = 'unversioned';

const StoredValue = z.object({ bytes: z.custom(isUint8Array), version: z.string().optional() });

type Read<V> = (ref: SourceRef, signal: AbortSignal) => Promise<Reading<V> | undefined>;

/** Returns what makes a store a backend. All the backends that it makes share their reads. */
export function backendMaker(clock: Clock): (store: Store, opening?: Opening) => Backend {
  const breaker = new CircuitBreaker(clock);
  const values = new SharedReads<RemoteValue>(clock, ({ bytes }) => bytes.length);
  const names = new SharedReads<Listed[]>(clock, (listed) => JSON.stringify(listed).length);
  return (store, { identity: defaultIdentity, server, namespace, isGlobal } = {}) => {
    const { title } = store;
    const identity = digest(store.identity ?? defaultIdentity, title);
    const route = {
      server: digest(server, title),
      tenant: `${identity}/${namespace ?? ''}`,
      title,
    };
    const reach = (signal: AbortSignal): Promise<void> =>
      breaker.call(route, () => store.reach(signal));
    // To locate is to check the grant, so that comes before any reading of another tenant's.
    const idOf = (ref: SourceRef, ...more: string[]): string =>
      digest(identity, locate(store, ref), ref.key, ref.version, ref.view, more);
    const sourceOf = <V>(shared: SharedReads<V>, read: Read<V>): Source<V> => ({
      identity,
      isGlobal,
      locate: (ref) => locate(store, ref),
      read: async (ref, signal, freshness) =>
        shared.read(idOf(ref), freshness, () => read(ref, signal)),
      versions(queries, signal) {
        if (!breaker.isInDoubt(route)) return versions(store, queries, signal);
        const answers = reach(signal).then(() => versions(store, queries, signal));
        return queries.map(async (_, index) => (await answers)[index]);
      },
      announces: (ref, from, to) => ref.view === undefined && !!store.announces?.(ref, from, to),
    });
    const history: History<RemoteValue> = {
      trackOf: (ref) => (ref.view ? `(${ref.view})` : (store.trackOf?.(ref) ?? ref.version ?? '')),
      shown: shownVersion,
      recall: (ref, version, signal, { since }) =>
        values.read(idOf(ref, version), { since }, async () => {
          const stored = await store.readOld?.(ref, shownVersion(version), signal);
          return stored?.version === version ? stamped(store, ref, stored) : undefined;
        }),
      isLater: async (...question) => (await store.isLater?.(...question)) === true,
      versionAt: async (ref, time, signal) =>
        ref.view === undefined ? store.versionAt?.(ref, time, signal) : undefined,
    };
    return {
      title,
      prefix: store.prefix ?? '',
      folders: store.folders ?? 'none',
      values: {
        ...sourceOf(values, (ref, signal) =>
          breaker.call(route, () => readValue(store, ref, signal)),
        ),
        history,
      },
      names: sourceOf(names, async (ref, signal) => {
        const search = searchOf(ref);
        const probe = (): Promise<void> => store.reach(signal);
        return (
          search && breaker.callMany(route, () => readNames(store, search, signal), probe, signal)
        );
      }),
      reach,
      keepAlive: async (signal) => store.keepAlive?.(signal),
    };
  };
}

/** A store that passed over what it cannot do would give another value than was asked for. */
function locate(store: Store, ref: SourceRef): string {
  const search = searchOf(ref);
  if (!store.tags && (isTagsRef(ref) || Object.keys(search?.tags ?? {}).length > 0)) {
    throw invalidRef(`Keys in ${store.title} have no tags or metadata.`);
  }
  if (!store.readOld && ref.version !== undefined) {
    throw invalidRef(`There are no old versions in ${store.title}. Leave out the version.`);
  }
  if (!search) return store.locate(ref);
  if (store.list && store.locateSearch) return store.locateSearch(search);
  throw invalidRef(`Keys in ${store.title} cannot be searched for. Name each one.`);
}

async function readValue(
  store: Store,
  ref: SourceRef,
  signal: AbortSignal,
): Promise<Reading<RemoteValue> | undefined> {
  const stored = await (isTagsRef(ref) ? readTags(store, ref, signal) : store.read(ref, signal));
  return stored && stamped(store, ref, stored);
}

function stamped(store: Store, ref: SourceRef, stored: Stored): Reading<RemoteValue> {
  if (!StoredValue.safeParse(stored).success)
    throw providerError('must read `{ bytes, version }`: a Buffer, and a string if it has one');
  const version = stored.version || unversioned;
  const value = { ...stored, stamp: `${store.locate(ref)}#${version}` };
  return version === unversioned
    ? { value: { ...value, version: undefined }, version, content: value.bytes }
    : { value: { ...value, version: shownVersion(version) }, version, mayLag: stored.mayLag };
}

async function readTags(
  store: Store,
  ref: SourceRef,
  signal: AbortSignal,
): Promise<Stored | undefined> {
  const tags = await store.tags?.(ref, signal);
  return tags && { bytes: Buffer.from(tagsText(tags)) };
}

/** Each match is read by itself and has its own version, so this one is of the listing alone. */
async function readNames(
  store: Store,
  search: Search,
  signal: AbortSignal,
): Promise<Reading<Listed[]>> {
  const found = new Map<string, Listed>();
  let seen = 0;
  for await (const listed of store.list?.(search, signal) ?? []) {
    if (listed) found.set(listed.name, listed);
    if (++seen <= maxNames) continue;
    // With no listing there is no version to check, so only a retry would notice the fix.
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
  const answers = store.versions?.(ofValues, signal) ?? versionsByReading(store, ofValues, signal);
  const byQuery = new Map(ofValues.map((query, index) => [query, answers[index]]));
  const limit = pLimit(2);
  return queries.map(async (query) => {
    const search = searchOf(query.ref);
    return search ? (await limit(readNames, store, search, signal)).version : byQuery.get(query);
  });
}

function versionsByReading(
  store: Store,
  queries: readonly VersionQuery[],
  signal: AbortSignal,
): Promise<string | undefined>[] {
  const limit = pLimit(10);
  return queries.map(async ({ ref }) => {
    const stored = await limit(() => store.read(ref, signal));
    return stored ? stored.version || undefined : missing;
  });
}
