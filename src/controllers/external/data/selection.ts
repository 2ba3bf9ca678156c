import { TerminalError } from '../../../shared/index.ts';
import { bytesOf, fieldsOf, parseJson, type Json } from '../../../property/json.ts';
import type { RemoteRef } from '../kinds/entries.ts';
import { PropertyError, propertyOf } from '../../../property/index.ts';
import { quoted } from '../text.ts';

const parsed = new WeakMap<Uint8Array, Json | string>();

/** Many entries often pick from one value. */
function parsedOnce(bytes: Uint8Array): Json | string {
  const json = parsed.get(bytes) ?? parseJson(bytes);
  parsed.set(bytes, json);
  return json;
}

/** The property that a reference names, or else the whole. Undefined if there is no such property. */
export function selected(
  bytes: Uint8Array,
  { key, property }: Pick<RemoteRef, 'key' | 'property'>,
  where: string,
): Uint8Array | undefined {
  if (!property) return bytes;
  const json = parsedOnce(bytes);
  if (typeof json === 'string') {
    throw new TerminalError(
      'InvalidJSON',
      `${where}: ${key} is not valid JSON (${json}), so it has no property ${quoted(property)}. ` +
        'Store JSON there, or leave out the property.',
    );
  }
  try {
    const found = propertyOf(json, property);
    return found && bytesOf(found);
  } catch (error) {
    if (!(error instanceof PropertyError)) throw error;
    throw new TerminalError('InvalidProperty', `${where}: ${quoted(property)}: ${error.message}.`);
  }
}

/** The names of a value's fields are part of it, so this quotes only what the spec has. */
export function propertyAdvice(bytes: Uint8Array, property: string): string | undefined {
  const json = parsedOnce(bytes);
  const names = (typeof json === 'string' ? [] : (fieldsOf(json) ?? [])).map(([name]) => name);
  const bare = property.replace(/^(\$?\.|data\.)/, '');
  if (bare !== property && names.includes(bare)) return `Give ${quoted(bare)}.`;
  const isInOtherCase = (name: string): boolean =>
    name !== bare && name.toLowerCase() === bare.toLowerCase();
  return names.some(isInOtherCase) ? 'Check its upper and lower case.' : undefined;
}

/** The fields of a value that must be a JSON object. Of two with one name, the last counts. */
export function fieldsIn(
  bytes: Uint8Array,
  what: string,
  warn: (warning: string) => void,
): Map<string, Json> {
  const json = parsedOnce(bytes);
  const fields = typeof json === 'string' ? undefined : fieldsOf(json);
  if (fields) {
    const last = new Map(fields);
    const [repeated] = fields.find(([name, value]) => last.get(name) !== value) ?? [];
    if (repeated !== undefined)
      warn(`${what} has the field ${quoted(repeated)} twice, and only the last is used.`);
    return last;
  }
  const fault = typeof json === 'string' ? ` (${json})` : '';
  throw new TerminalError(
    'InvalidJSON',
    `${what} is not a JSON object${fault}. Store one there, or read the whole value under spec.data.`,
  );
}
