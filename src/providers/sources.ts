import { isUint8Array } from 'node:util/types';
import pLimit from 'p-limit';
import * as z from 'zod';
import { digest } from '../shared/util/digest.ts';
import type { Clock } from '../shared/util/system.ts';
import { RetryableError } from '../shared/index.ts';
import {
  missing,
  withoutFingerprint,
  type History,
  type Reading,
  type Source,
  type SourceRef,
  type VersionQuery,
} from '../shared/unstable.ts';
import { CircuitBreaker } from './circuit-breaker.ts';
import type { Credentials } from './credentials.ts';
import { invalidRef, isInvalidRef, providerError } from './faults.ts';
import { SharedReads } from './shared-reads.ts';
import {
  shownVersion,
  type Checked,
  type Listed,
  type Search,
  type Store,
  type Stored,
} from './store.ts';
import { isTagsRef, searchOf, tagsText } from './views.ts';
import type { Writer } from './writer.ts';

export interface RemoteValue extends Omit<Stored, 'version'> {
  /** The version as the store's own console shows it. Tags have none, and some stores keep none. */
  version?: string;
  /** Tells this value from any other of any backend, if it has a version. */
  stamp: string;
}

/** A store as the runtime reads it. Either source can check the versions of both. */
export interface Backend extends Required<
  Pick<Store, 'title' | 'prefix' | 'folders' | 'dialect' | 'reach' | 'keepAlive'>
> {
  /** Gives a key's value or, for a ref from `tagsRef`, its tags as JSON. */
  values: Source<RemoteValue>;
  /** Gives what a ref from `searchRef` finds, in order. It may hold keys that are not granted. */
  names: Source<Listed[]>;
  isOutsideGrants?: (key: string) => boolean;
  /** Absent if the store takes no pushes. */
  writer?: () => Promise<Writer>;
}

/** What is known of a store besides what it says itself. */
export interface Opening
  extends Pick<Source<unknown>, 'identity' | 'isGlobal'>, Pick<Credentials, 'fingerprint'> {
  /** Equal for the tenants of one cluster that call the same server. */
  server?: string;
  namespace?: string;
}

const maxNames = 10_000;

const StoredValue = z.object({ bytes: z.custom(isUint8Array), version: z.string().optional() });

type Stamp = (ref: SourceRef, stored: Stored) => Reading<RemoteValue>;
type Read<V> = (ref: SourceRef, signal: AbortSignal) => Promise<Reading<V> | undefined>;

/** Returns what makes a store a backend. All the backends that it makes share their reads. */
export function backendMaker(clock: Clock): (store: Store, opening: Opening) => Backend {
  const breaker = new CircuitBreaker(clock);
  const values = new SharedReads<RemoteValue>(clock, ({ bytes }) => bytes.length);
  const names = new SharedReads<Listed[]>(clock, (listed) => JSON.stringify(listed).length);
  return (store, { identity: defaultIdentity, server, namespace, isGlobal, fingerprint }) => {
    const stamp: Stamp = (ref, stored) => stamped(store.locate(ref), stored, fingerprint);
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
        if (!breaker.isInDoubt(route)) return versions(store, stamp, queries, signal);
        const answers = reach(signal).then(() => versions(store, stamp, queries, signal));
        return queries.map(async (_, index) => (await answers)[index]);
      },
      announces: (ref, from, to) => ref.view === undefined && !!store.announces?.(ref, from, to),
    });
    const followed = (ref: SourceRef): string => store.trackOf?.(ref) ?? ref.version ?? '';
    const readOld = async (
      ref: SourceRef,
      shown: string,
      signal: AbortSignal,
    ): ReturnType<Read<RemoteValue>> => {
      const stored = shown ? await store.readOld?.(ref, shown, signal) : undefined;
      return stored && stamp(ref, stored);
    };
    const history: History<RemoteValue> = {
      trackOf: (ref) => (ref.view ? `(${ref.view})` : followed(ref)),
      shown: shownVersion,
      recall: (ref, version, signal, { since }) =>
        values.read(idOf(ref, version), { since }, async () => {
          const old = await readOld(ref, shownVersion(version), signal);
          return old && [old.version, withoutFingerprint(old.version)].includes(version)
            ? old
            : undefined;
        }),
      async find(ref, shown, signal) {
        if (isTagsRef(ref)) return undefined;
        // A typing error is no fault of the reader that was asked.
        const old = await readOld(ref, shown, signal).catch((error: unknown) => {
          if (!isInvalidRef(error)) throw error;
        });
        // A label would be read too, but may be moved.
        return old?.value.version === shown ? old.version : undefined;
      },
      // No store records where a label was before.
      before: async (ref, shown, signal) =>
        isTagsRef(ref) || shown === missing || followed(ref) !== ''
          ? undefined
          : store.versionBefore?.(ref, shown, signal),
      isLater: async (...question) => (await store.isLater?.(...question)) === true,
      async versionAt(ref, time, signal) {
        if (store.versionAt) return isTagsRef(ref) ? undefined : store.versionAt(ref, time, signal);
        const stored = await readValue(store, ref, signal);
        return stored?.changedAt && stored.changedAt <= time
          ? stamp(ref, stored).version
          : undefined;
      },
    };
    return {
      title,
      prefix: store.prefix ?? '',
      folders: store.folders ?? 'none',
      dialect: store.dialect ?? {},
      values: {
        ...sourceOf(values, async (ref, signal) => {
          const stored = await breaker.call(route, () => readValue(store, ref, signal));
          return stored && stamp(ref, stored);
        }),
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
      isOutsideGrants: store.isOutsideGrants,
      writer: store.writer,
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
): Promise<Stored | undefined> {
  if (!isTagsRef(ref)) return store.read(ref, signal);
  const tags = await store.tags?.(ref, signal);
  return tags && { bytes: Buffer.from(tagsText(tags)) };
}

function stamped(
  location: string,
  stored: Stored,
  fingerprint: Opening['fingerprint'],
): Reading<RemoteValue> {
  if (!StoredValue.safeParse(stored).success)
    throw providerError('must read `{ bytes, version }`: a Buffer, and a string if it has one');
  const { bytes, version: own = '', mayRepeat, mayLag } = stored;
  const version =
    own && !mayRepeat ? own : `${own}~${fingerprint(own ? `${location}#${own}` : location, bytes)}`;
  const stamp = `${location}#${own ? version : 'unversioned'}`;
  return { value: { ...stored, stamp, version: shownVersion(own) || undefined }, version, mayLag };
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
  stamp: Stamp,
  queries: readonly VersionQuery[],
  signal: AbortSignal,
): Promise<string | undefined>[] {
  const ofValues = queries.filter(({ ref }) => !isTagsRef(ref) && !searchOf(ref));
  const answers = store.versions?.(ofValues, signal) ?? [];
  const told = new Map(answers.map((answer, index) => [ofValues[index], answer]));
  const [listings, reads] = [pLimit(2), pLimit(10)];
  const byReading = async (ref: SourceRef): Promise<Checked> =>
    (await reads(readValue, store, ref, signal)) ?? missing;
  return queries.map(async (query) => {
    const search = searchOf(query.ref);
    if (search) return (await listings(readNames, store, search, signal)).version;
    const answer = await (told.get(query) ?? byReading(query.ref));
    return typeof answer === 'object' ? stamp(query.ref, answer).version : answer;
  });
}
