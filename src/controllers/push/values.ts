// A remote value, and the properties in it. No message here quotes any of it.
import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { membersOf, objectOf, type Members } from '../../providers/json-members.ts';
import { textIn, type Destination, type Format } from '../../providers/writer.ts';
import { TerminalError } from '../../shared/index.ts';
import type { Data } from '../external/data/keys.ts';
import { quoted } from '../external/text.ts';

/** One key of a Secret, or several. */
export type Content = Uint8Array | Data;

const invalid = (message: string): TerminalError => new TerminalError('InvalidValue', message);

/** The bytes to write as the whole value, or at a property. */
export function encoded(
  content: Content,
  property: string,
  { format, encodesWhole, location }: Destination,
): Uint8Array {
  const isData = format === 'data';
  if (content instanceof Map)
    return jsonOf(content, isData ? !property : encodesWhole === true, location);
  if (isData && property) return content;
  if (isData)
    throw invalid(
      `${location} is a Secret, so the entry needs a property that names the key to write.`,
    );
  if (!isUtf8(content) && (property || format !== 'bytes'))
    throw invalid(`The value for ${location} is not text. Pipe it to b64enc in a template.`);
  if (format === 'object' && !property) checkObject(content, location);
  return content;
}

function jsonOf(data: Data, asBase64: boolean, location: string): Uint8Array {
  const members = [...data]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, bytes]): [string, string] => {
      if (asBase64 || isUtf8(bytes))
        return [key, JSON.stringify(Buffer.from(bytes).toString(asBase64 ? 'base64' : 'utf8'))];
      throw invalid(
        `A key for ${location} is not text, so JSON cannot hold it. Push it by itself, or pipe it to b64enc in a template.`,
      );
    });
  return Buffer.from(objectOf(new Map(members)));
}

function checkObject(value: Uint8Array, location: string): void {
  if (!membersOf(value))
    throw invalid(
      `${location} must hold a JSON object, and the value is not one. Give a property.`,
    );
  JSON.parse(textIn(value), (_, each: unknown) => {
    if (Number.isInteger(each) && !Number.isSafeInteger(each))
      throw invalid(`The value for ${location} has a number that Vault would round. Quote it.`);
    return each;
  });
}

export function isSame(
  a: Uint8Array | undefined,
  b: Uint8Array,
  format: Format = 'bytes',
): boolean {
  if (!a) return false;
  if (Buffer.compare(a, b) === 0) return true;
  const isRespelt = format === 'object' || format === 'data';
  return isRespelt && isDeepStrictEqual(JSON.parse(textIn(a)), JSON.parse(textIn(b)));
}

/** Where a value is only JSON by custom, a dot leads into a nested object, unless a backslash escapes it. */
function pathOf(property: string, top: Members | undefined, format: Format): string[] {
  if (format === 'object' || format === 'data' || top?.has(property)) return [property];
  return property.split(/(?<!\\)\./).map((step) => step.replaceAll('\\.', '.'));
}

/** With no property, the whole value. */
export function valueAt(
  value: Uint8Array | undefined,
  property: string,
  format: Format,
): Uint8Array | undefined {
  if (!value || !property) return value;
  const text = pathOf(property, membersOf(value), format).reduce<string | undefined>(
    (within, step) => within && membersOf(within)?.get(step),
    textIn(value),
  );
  if (!text?.startsWith('"')) return text === undefined ? undefined : Buffer.from(text);
  return Buffer.from(String(JSON.parse(text)), format === 'data' ? 'base64' : 'utf8');
}

/** With no bytes, the property is removed, and so is an object on the way that this leaves empty. */
export function withProperty(
  value: Uint8Array | undefined,
  property: string,
  bytes: Uint8Array | undefined,
  { format, location }: Destination,
): Uint8Array {
  const leaf =
    bytes && JSON.stringify(Buffer.from(bytes).toString(format === 'data' ? 'base64' : 'utf8'));
  const edited = (object: string, [step = '', ...rest]: string[]): string => {
    const members = membersOf(object);
    if (!members)
      throw invalid(`${location} has no JSON object that could hold ${quoted(property)}.`);
    const next = rest.length > 0 ? edited(members.get(step) ?? '{}', rest) : leaf;
    if (next === undefined || next === '{}') members.delete(step);
    else members.set(step, next);
    return objectOf(members);
  };
  const text = value ? textIn(value) : '{}';
  return Buffer.from(edited(text, pathOf(property, membersOf(text), format)));
}
