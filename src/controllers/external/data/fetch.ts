import type { Selection } from '../../../providers/dialect.ts';
import { isForbidden } from '../../../providers/grants.ts';
import { hasTags, type Listed, type Search, type Tags } from '../../../providers/store.ts';
import { searchRef, tagsIn, tagsRef } from '../../../providers/views.ts';
import { TerminalError } from '../../../shared/index.ts';
import { finishAll } from '../../../shared/util/waiting.ts';
import type { Reader, Value } from '../backend/reader.ts';
import type { BackendRef, DataEntry, DataFromEntry, Find, RemoteRef } from '../kinds/entries.ts';
import type { SourceInUse, SyncSpec } from '../kinds/sync.ts';
import { patternAt } from '../patterns.ts';
import { textOf } from '../text.ts';
import { keyAdvice, searchAdvice } from './advice.ts';
import type { ResolveKey } from './key-refs.ts';

/** What the backend holds for one entry. With no matches, its source is missing. */
export interface Fetched {
  /** One value that was asked for by key, many that were found, or many whose fields count. */
  shape: 'one' | 'many' | 'fields';
  matches: Match[];
  /** What the entry asked for by key. Empty if it is optional, and its `keyRef` gives none yet. */
  key?: string;
  /** Where the entry's property leads in the one match. Absent if the value has no such part. */
  selection?: Selection;
  /** It is a find that has had no match so far, so none is no loss. */
  mayBeEmpty?: boolean;
  /** The title of the store in which a key was not found. */
  store?: string;
  /** What the author may have meant, should it be missing. */
  advice?: string;
}

export type Entry = DataEntry | DataFromEntry;
type Fetch = () => Promise<Fetched>;
type KeyedRef = RemoteRef & { key: string };

/** Reads all that a spec names, but for generators. One key outside the grants, and none is read. */
export async function fetchAll(
  spec: SyncSpec,
  inUse: readonly SourceInUse[],
  open: (ref: BackendRef) => Promise<Reader>,
  resolveKey: ResolveKey,
): Promise<Map<Entry, Fetched>> {
  const readers = new Map<string, Reader>();
  const fetches = new Map<Entry, Fetch>();
  const { data = [], dataFrom = [] } = spec;
  for (const [index, entry] of [...dataFrom, ...data].entries()) {
    if (!('remoteRef' in entry) && entry.sourceRef?.generatorRef) continue;
    const ref = entry.sourceRef?.storeRef ?? spec.backendRef;
    if (!ref) throw new TerminalError('InvalidSpec', 'There is no backend. Set spec.backendRef.');
    const reader = readers.get(`${ref.kind}/${ref.name}`) ?? (await open(ref));
    readers.set(`${ref.kind}/${ref.name}`, reader);
    const where =
      index < dataFrom.length ? `spec.dataFrom[${index}]` : `spec.data[${index - dataFrom.length}]`;
    const known = new Set(inUse.flatMap(({ key, foundBy }) => (foundBy === where ? key : [])));
    fetches.set(entry, await prepare(reader, entry, { where, known }, resolveKey));
  }
  const fetching = [...fetches].map(async ([entry, fetch]) => [entry, await fetch()] as const);
  return new Map(await finishAll(fetching));
}

async function prepare(
  reader: Reader,
  entry: Entry,
  site: Site,
  resolveKey: ResolveKey,
): Promise<Fetch> {
  const isOne = 'remoteRef' in entry;
  const ref = isOne ? entry.remoteRef : entry.extract;
  if (!ref) return prepareFind(reader, (!isOne && entry.find) || {}, site);
  const key = ref.keyRef
    ? await resolveKey(ref.keyRef, site.where, entry.optional === true)
    : ref.key;
  if (!key) return () => Promise.resolve({ shape: 'one', key: '', matches: [] });
  const isFolder = !isOne && key.endsWith('/') && reader.backend.folders !== 'none';
  return isFolder
    ? prepareFolder(reader, { ...ref, key }, site)
    : prepareOne(reader, { ...ref, key }, !isOne);
}

function prepareOne(reader: Reader, given: KeyedRef, isExtract: boolean): Fetch {
  const { key: name, property = '', metadataPolicy } = given;
  const { prefix, dialect } = reader.backend;
  // Templating tools write an unset version as an empty one.
  const [key, version] = [prefix + name, given.version || undefined];
  const use = { key, version, property, isExtract, isMetadata: metadataPolicy === 'Fetch' };
  const ref = dialect.refOf?.(use) ?? (use.isMetadata ? tagsRef(key) : { key, version });
  reader.check(ref);
  return async () => {
    const value = await reader.value(ref);
    if (!value) {
      const advice = version
        ? 'For the current value, leave out the version.'
        : keyAdvice(reader.backend, name, isExtract);
      return { shape: 'one', key: name, matches: [], store: reader.backend.title, advice };
    }
    const { bytes } = value;
    const selection = dialect.select ? dialect.select(bytes, use) : { bytes, path: property };
    return { shape: 'one', key: name, matches: [{ ...value, key, name }], selection };
  };
}

async function prepareFind(reader: Reader, find: Partial<Find>, site: Site): Promise<Fetch> {
  const { ignoresPath, nameOf = String, keysOf, testsKeys } = reader.backend.dialect;
  const { tags = {}, name: { regexp } = {} } = find;
  const path = (!ignoresPath && find.path) || '';
  const pattern = regexp ? await patternAt(`${site.where}.find.name.regexp`, regexp) : undefined;
  const fits = (name: string): boolean => pattern?.test(name) !== false;
  const isWanted = (name: string): boolean => testsKeys === true || fits(nameOf(name));
  const advice = searchAdvice(reader.backend, path);
  try {
    reader.check(searchRef({ path, tags }));
  } catch (error) {
    if (advice && isForbidden(error)) error.message += ` ${advice}`;
    throw error;
  }
  return async () => {
    const matches = await found(reader, { path, tags, isWanted }, site);
    const named = matches.flatMap((match) =>
      (keysOf?.(match.key, match.bytes, fits) ?? [[nameOf(match.key), match.bytes] as const]).map(
        ([name, bytes]) => ({ ...match, name, bytes }),
      ),
    );
    return { shape: 'many', matches: named, mayBeEmpty: site.known.size === 0, advice };
  };
}

function prepareFolder(reader: Reader, extract: KeyedRef, site: Site): Fetch {
  if (extract.property || extract.version || extract.metadataPolicy === 'Fetch') {
    throw new TerminalError(
      'InvalidRemoteRef',
      `${site.where}: a folder has no property, version or metadata. Remove that field, or remove the slash at the end of the key.`,
    );
  }
  const search = { path: reader.backend.prefix + extract.key, tags: {} };
  reader.check(searchRef(search));
  return async () => ({
    shape: reader.backend.folders === 'fields' ? 'fields' : 'many',
    key: extract.key,
    matches: await found(reader, search, site),
  });
}

export interface Match extends Value {
  /** The remote key. */
  key: string;
  /** What the entry calls it. */
  name: string;
  foundBy?: string;
}

/** An entry that searches. */
export interface Site {
  where: string;
  /** What it found last time, and the target therefore holds. */
  known: ReadonlySet<string>;
}

const maxMatches = 500;

/**
 * Reads what a search finds among the keys that are granted, each under the rest of its name.
 *
 * A key can also drop out because its grant was revoked, the store now hides it, or the listing lags.
 * None of those may take it from the target, so a known key has to be confirmed missing or untagged.
 */
export async function found(
  reader: Reader,
  search: Search & { isWanted?: (name: string) => boolean },
  { where, known }: Site,
): Promise<Match[]> {
  const listed = await reader.search(
    searchRef(search),
    (each) =>
      (known.has(each.name) || reader.isGranted(each)) && search.isWanted?.(each.name) !== false,
  );
  if (listed.length > maxMatches) {
    throw new TerminalError(
      'TooManyMatches',
      `${where}: ${listed.length} keys match, and the limit is ${maxMatches}. Narrow the search.`,
    );
  }
  const read = async ({ key, name, rest }: Listed): Promise<Match[]> => {
    const value = await reader.value({ key, view: reader.backend.dialect.matchView });
    return value ? [{ ...value, key: name, name: rest, foundBy: where }] : [];
  };
  const { isSearched = () => true } = reader.backend.dialect;
  const lacking = unlisted(search.path, known, listed).filter(({ name }) => isSearched(name));
  const confirming = lacking.map(async (each) =>
    (await isStillTagged(reader, each.key, search.tags)) ? read(each) : [],
  );
  const matches = (await finishAll([...listed.map(read), ...confirming])).flat();
  return matches.sort((a, b) => (a.key < b.key ? -1 : 1));
}

function unlisted(path: string, known: ReadonlySet<string>, listed: Listed[]): Listed[] {
  const bare = (text: string): string => text.replace(/^\//, '');
  return [...known.difference(new Set(listed.map(({ name }) => name)))]
    .filter((name) => bare(name).startsWith(bare(path)))
    .map((name) => ({ name, key: name, rest: bare(name).slice(bare(path).length) }));
}

/** One that is gone counts, as only the read of its value tells whether the deletion is withheld. */
async function isStillTagged(reader: Reader, key: string, tags: Tags): Promise<boolean> {
  if (Object.keys(tags).length === 0) return true;
  const actual = await reader.value(tagsRef(key));
  return actual === undefined || hasTags(tagsIn(textOf(actual.bytes)), tags);
}
