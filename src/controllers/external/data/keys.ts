import { TerminalError } from '../../../shared/index.ts';
import type { Treatment } from '../kinds/entries.ts';
import { quoted } from '../text.ts';

export type Data = Map<string, Uint8Array>;

export const keyRule =
  'A key is up to 253 of A-Z, a-z, 0-9, -, _ and ., and neither is "." nor starts with "..".';

/** The API server's rule for the keys of Secrets and ConfigMaps. */
export const isKey = (key: string): boolean =>
  /^[-._a-zA-Z0-9]{1,253}$/.test(key) && key !== '.' && !key.startsWith('..');

export function checkKey(key: string, where: string): void {
  if (isKey(key)) return;
  throw new TerminalError(
    'InvalidKey',
    `${where}: ${quoted(key)} is not a valid key name. ${keyRule}`,
  );
}

const foreign = /[^\p{L}\p{N}._-]/gu;
const codeOf = (character: string): string =>
  (character.codePointAt(0) ?? 0).toString(16).padStart(4, '0');

export const conversions: Record<Treatment['conversionStrategy'], (name: string) => string> = {
  Default: (name) => name.replace(foreign, '_'),
  Unicode: (name) => name.replace(foreign, (character) => `_U${codeOf(character)}_`),
  Env: (name) => name.replace(/[^a-zA-Z0-9]+/g, '_').toUpperCase(),
};

/** Gives each value a new name. */
export async function renamed(
  data: Data,
  rename: (name: string) => string | Promise<string>,
  where: string,
): Promise<Data> {
  const names = new Map<string, string>();
  const result: Data = new Map();
  for (const [name, value] of data) {
    const key = await rename(name);
    if (key === '') {
      const fault = name ? `${quoted(name)} would be left with no name` : 'a value has no name';
      throw new TerminalError(
        'InvalidKey',
        `${where}: ${fault}. Give it a name with a rewrite, or do not read it.`,
      );
    }
    const rival = names.get(key);
    if (rival !== undefined) {
      throw new TerminalError(
        'KeyCollision',
        `${where}: ${quoted(rival)} and ${quoted(name)} would both be the key ${quoted(key)}. ` +
          'Rename one, or add a rewrite that gives them different keys.',
      );
    }
    names.set(key, name);
    result.set(key, value);
  }
  return result;
}

export function isSameData(a: Data, b: Data = new Map()): boolean {
  return (
    a.size === b.size &&
    a
      .entries()
      .every(([key, bytes]) => b.has(key) && Buffer.compare(bytes, b.get(key) ?? bytes) === 0)
  );
}

export const sizeOf = (data: Data): number =>
  data.values().reduce((sum, bytes) => sum + bytes.length, 0);
