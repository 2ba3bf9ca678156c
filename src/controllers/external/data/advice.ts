// The likely slips behind a key that is not found. They are guesses, as to make sure would cost a call.
import type { Backend } from '../../../providers/sources.ts';
import { quoted } from '../text.ts';

type Layout = Pick<Backend, 'prefix' | 'folders' | 'dialect'>;

export function keyAdvice(layout: Layout, key: string, isExtract: boolean): string {
  const { prefix, folders, dialect } = layout;
  const hasFolders = folders !== 'none';
  return [
    prefix && `With the backend's prefix, it is ${prefix}${key}.`,
    dialect.missingAdvice?.(prefix + key),
    hasFolders && isExtract && 'If it is a folder, end the key with a slash.',
    key.endsWith('/') && `Only dataFrom.${hasFolders ? 'extract' : 'find'} reads a folder.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function searchAdvice({ prefix }: Layout, path: string): string | undefined {
  if (!prefix || path.startsWith(prefix)) return undefined;
  return `The backend's prefix does not apply to find.path. To search under it, give ${quoted(prefix + path)}.`;
}
