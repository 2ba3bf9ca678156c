// Tags and searches travel through the runtime as views of a key, and are stored so in the ledger.
import * as z from 'zod';
import type { SourceRef } from '../shared/unstable.ts';
import type { Search, Tags } from './store.ts';

const tagsView = 'tags';
const searchView = 'names:';
const StoredTags = z.record(z.string(), z.string());

export const tagsRef = (key: string): SourceRef => ({ key, view: tagsView });
export const isTagsRef = ({ view }: SourceRef): boolean => view === tagsView;

export function searchRef({ path, tags }: Search): SourceRef {
  return { key: path, view: searchView + tagsText(tags) };
}

export function searchOf({ key, view }: SourceRef): Search | undefined {
  if (!view?.startsWith(searchView)) return undefined;
  return { path: key, tags: tagsIn(view.slice(searchView.length)) };
}

export const tagsIn = (text: string): Tags => StoredTags.parse(JSON.parse(text));

/** The same JSON, in whatever order the tags came. */
export function tagsText(tags: Tags): string {
  const sorted = Object.entries(tags).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify(Object.fromEntries(sorted));
}
