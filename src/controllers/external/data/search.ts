import { hasTags, type Listed, type Search, type Tags } from '../../../providers/store.ts';
import { searchRef, tagsIn, tagsRef } from '../../../providers/views.ts';
import { TerminalError } from '../../../shared/index.ts';
import { finishAll } from '../../../shared/util/waiting.ts';
import type { GoRegexp } from '../../../template/go-regexp.ts';
import type { Reader, Value } from '../backend/reader.ts';
import { textOf } from '../text.ts';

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
  search: Search & { pattern?: GoRegexp },
  { where, known }: Site,
): Promise<Match[]> {
  const listed = await reader.search(
    searchRef(search),
    (each) =>
      (known.has(each.name) || reader.isGranted(each)) && search.pattern?.test(each.name) !== false,
  );
  if (listed.length > maxMatches) {
    throw new TerminalError(
      'TooManyMatches',
      `${where}: ${listed.length} keys match, and the limit is ${maxMatches}. Narrow the search.`,
    );
  }
  const read = async ({ key, name, rest }: Listed): Promise<Match[]> => {
    const value = await reader.value({ key });
    return value ? [{ ...value, key: name, name: rest, foundBy: where }] : [];
  };
  const confirming = unlisted(search.path, known, listed).map(async (each) =>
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
