import { TerminalError } from '../../shared/index.ts';

/** The API server's rule for the keys of Secrets and ConfigMaps. */
export function checkKey(key: string, where: string): void {
  if (/^[-._a-zA-Z0-9]{1,253}$/.test(key) && key !== '.' && !key.startsWith('..')) return;
  throw new TerminalError(
    'InvalidKey',
    `${where}: ${quoted(key)} cannot be a key. A key is up to 253 of A-Z, a-z, 0-9, -, _ and ., ` +
      'and neither is "." nor starts with "..".',
  );
}

/** Turns the names of a JSON object's fields into keys. A field with no name is left out. */
export function convertKeys<V>(fields: Iterable<[string, V]>, where: string): Map<string, V> {
  const names = new Map<string, string>();
  const converted = new Map<string, V>();
  for (const [name, value] of fields) {
    if (name === '') continue;
    const key = name.replace(/[^\p{L}\p{N}._-]/gu, '_');
    const rival = names.get(key) ?? name;
    if (rival !== name) {
      throw new TerminalError(
        'KeyCollision',
        `${where}: the fields ${quoted(rival)} and ${quoted(name)} would both be the key ` +
          `${quoted(key)}. Rename one, or pick the fields under spec.data.`,
      );
    }
    checkKey(key, where);
    names.set(key, name);
    converted.set(key, value);
  }
  return converted;
}

export function quoted(name: string): string {
  return JSON.stringify(name.length > 100 ? `${name.slice(0, 100)}…` : name);
}
