import { glob, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { errorName } from '../../shared/util/errors.ts';
import { InputError, messageOf } from './errors.ts';

const causes = new Map([
  ['ENOENT', 'there is no such file or folder'],
  ['EISDIR', 'it is a folder. Name the files in it'],
  [
    'ERR_ENCODING_INVALID_ENCODED_DATA',
    'it is not text in UTF-8, or in UTF-16 with a byte-order mark',
  ],
]);

/** `-` is standard input. Like kubectl, it reads the UTF-16 that Windows PowerShell saves. */
export function textOf(file: string, { keepsBom = false } = {}): Promise<string> {
  const options = { fatal: true, ignoreBOM: keepsBom };
  return (file === '-' ? buffer(process.stdin) : readFile(file))
    .then((bytes) => new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', options).decode(bytes))
    .catch(unreadable(labelOf(file)));
}

/** The YAML and JSON files under a path, if it is a folder. `command` is the one that was given it. */
export async function filesUnder(
  path: string,
  command: string,
  alsoNamed: string[] = [],
): Promise<string[] | undefined> {
  if (/^https?:\/\//.test(path)) {
    throw new InputError(`Cannot read a URL. Try: curl -fL ${path} | outrigger ${command} -`);
  }
  if (path === '-' || !(await stat(path).catch(unreadable(path))).isDirectory()) return undefined;
  const exclude = (each: string): boolean => basename(each) === 'node_modules';
  const patterns = ['*.{yaml,yml,json}', ...alsoNamed].map((name) => `**/${name}`);
  const files = await Array.fromAsync(glob(patterns, { cwd: path, exclude }));
  return files.map((file) => join(path, file)).sort();
}

export function labelOf(file: string): string {
  return file === '-' ? 'standard input' : file;
}

function unreadable(file: string): (error: unknown) => never {
  return (error) => {
    throw new InputError(
      `Cannot read ${file}: ${causes.get(errorName(error)) ?? messageOf(error)}.`,
    );
  };
}
