import { TerminalError } from '../../shared/index.ts';
import type { Fetched } from './fetch.ts';
import { bytesOf, fieldsOf, parseJson, propertyOf, type Json } from './json.ts';
import { checkKey, convertKeys, quoted } from './keys.ts';
import type { RemoteRef, SyncSpec } from './sync-kinds.ts';

export type Data = Map<string, Uint8Array>;

/** The API server's limit for the values of a Secret or a ConfigMap. */
const maxBytes = 1024 * 1024;

/** The target's keys: `dataFrom` in order, then `data`. Any fault fails the whole. */
export function assemble({ data = [], dataFrom = [] }: SyncSpec, { valueOf }: Fetched): Data {
  if (data.length + dataFrom.length === 0) {
    throw new TerminalError(
      'InvalidSpec',
      'There is nothing to sync. Set spec.data or spec.dataFrom.',
    );
  }
  const result: Data = new Map();
  dataFrom.forEach(({ extract }, index) => {
    const where = `spec.dataFrom[${index}]`;
    const fields = extractFields(found(valueOf, extract, where), extract, where);
    for (const [key, json] of convertKeys(fields, where)) result.set(key, bytesOf(json));
  });
  data.forEach(({ secretKey, remoteRef }, index) => {
    const where = `spec.data[${index}]`;
    checkKey(secretKey, where);
    const first = data.findIndex((other) => other.secretKey === secretKey);
    if (first < index) {
      const message = `${where}: spec.data[${first}] sets ${quoted(secretKey)} too. Rename or remove one.`;
      throw new TerminalError('KeyCollision', message);
    }
    result.set(secretKey, select(found(valueOf, remoteRef, where), remoteRef, where));
  });

  const size = result.values().reduce((sum, bytes) => sum + bytes.length, 0);
  if (size > maxBytes) {
    const message = `The values take ${size} bytes, and a target holds ${maxBytes} (1 MiB). Split them in two.`;
    throw new TerminalError('TooLarge', message);
  }
  return result;
}

function found(valueOf: Fetched['valueOf'], ref: RemoteRef, where: string): Uint8Array {
  const value = valueOf(ref);
  if (value) return value.bytes;
  const what = ref.version ? `Version ${quoted(ref.version)} of ${ref.key}` : ref.key;
  throw new TerminalError(
    'KeyNotFound',
    `${where}: ${what} does not exist in the backend. Create it, or correct the key.`,
  );
}

const parsed = new WeakMap<Uint8Array, Json | string>();

/** Many entries often pick from one value. */
function parsedOnce(bytes: Uint8Array): Json | string {
  const json = parsed.get(bytes) ?? parseJson(bytes);
  parsed.set(bytes, json);
  return json;
}

function select(bytes: Uint8Array, { key, property }: RemoteRef, where: string): Uint8Array {
  if (!property) return bytes;
  const json = parsedOnce(bytes);
  if (typeof json === 'string') {
    throw new TerminalError(
      'InvalidJSON',
      `${where}: ${key} is not valid JSON (${json}), so it has no property ${quoted(property)}. ` +
        'Store JSON there, or leave out the property.',
    );
  }
  const selected = propertyOf(json, property);
  if (selected) return bytesOf(selected);
  throw new TerminalError(
    'PropertyNotFound',
    `${where}: ${key} has no property ${quoted(property)}. Add it there, or correct the property.`,
  );
}

function extractFields(bytes: Uint8Array, ref: RemoteRef, where: string): [string, Json][] {
  const json = parsedOnce(select(bytes, ref, where));
  const fields = typeof json === 'string' ? undefined : fieldsOf(json);
  if (fields) return fields;
  const fault = typeof json === 'string' ? ` (${json})` : '';
  const what = ref.property ? `the property ${quoted(ref.property)} of ${ref.key}` : ref.key;
  throw new TerminalError(
    'InvalidJSON',
    `${where}: ${what} is not a JSON object${fault}. Store one there, or read the whole value under spec.data.`,
  );
}
