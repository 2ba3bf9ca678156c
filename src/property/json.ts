import { isUtf8 } from 'node:buffer';
import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { PropertyError, type Work } from './work.ts';

/**
 * A JSON value as a place in its text. Going through JavaScript's values would round numbers and
 * respell the rest, and the errors of `JSON.parse` quote their input.
 */
export interface Json {
  text: string;
  node: Node;
}

/** Returns the value, or else what is wrong with the text, without quoting any of it. */
export function parseJson(bytes: Uint8Array): Json | string {
  if (!isUtf8(bytes)) return 'it is not UTF-8';
  const text = new TextDecoder().decode(bytes);
  const errors: ParseError[] = [];
  try {
    const node = parseTree(text, errors, { disallowComments: true });
    const [first] = errors;
    if (!first) return node ? { text, node } : 'it is empty';
    return `${printParseErrorCode(first.error)} on line ${text.slice(0, first.offset).split('\n').length}`;
  } catch {
    return 'it is nested too deeply';
  }
}

/** A string without its quotes, null as nothing, and anything else exactly as it was written. */
export function bytesOf(json: Json): Uint8Array {
  const { node } = json;
  if (node.type === 'null') return new Uint8Array();
  return Buffer.from(node.type === 'string' ? String(node.value) : writtenOf(json));
}

/** An object's fields in their order, or undefined for any other value. */
export function fieldsOf({ text, node }: Json): [string, Json][] | undefined {
  if (node.type !== 'object') return undefined;
  return (node.children ?? []).map((each) => [nameOf(each), { text, node: valueOf(each) }]);
}

export interface Field {
  name: string;
  /** The name as it is written, with its quotes. */
  key: string;
  value: Json;
}

const stepsPerParse = 40;
const stepsPerField = 3;

export function writtenOf({ text, node }: Json): string {
  return text.slice(node.offset, node.offset + node.length);
}

export function isContainer({ node }: Json): boolean {
  return node.type === 'object' || node.type === 'array';
}

/** An array's items, or an object's values. Anything else has none. */
export function childrenOf({ text, node }: Json, work: Work): Json[] {
  const { children = [] } = node;
  work.spend(children.length);
  return children.map((child) => ({ text, node: node.type === 'array' ? child : valueOf(child) }));
}

export function membersOf({ text, node }: Json, work: Work): Field[] {
  const properties = node.type === 'object' ? (node.children ?? []) : [];
  work.spend(properties.length * stepsPerField);
  return properties.map((property) => ({
    name: nameOf(property),
    key: writtenOf({ text, node: property.children?.[0] ?? property }),
    value: { text, node: valueOf(property) },
  }));
}

const nameOf = (property: Node): string => String(property.children?.[0]?.value);
const valueOf = (property: Node): Node => property.children?.[1] ?? property;

/** The values of an object's fields of that name: JSON lets a name repeat. */
export function valuesNamed({ text, node }: Json, name: string, work: Work): Json[] {
  const properties = node.type === 'object' ? (node.children ?? []) : [];
  work.spend(properties.length);
  return properties
    .filter((property) => nameOf(property) === name)
    .map((property) => ({ text, node: valueOf(property) }));
}

/** A whole document's object or array keeps the white space after it, such as a last newline. */
export function withTrailingSpace(json: Json): Json {
  const { text, node } = json;
  if (node.parent || !isContainer(json)) return json;
  return { text, node: { ...node, length: text.length - node.offset } };
}

/** Returns the value, or what is wrong with the text. */
export function tryParse(text: string, work: Work): Json | string {
  work.spend(stepsPerParse + text.length);
  const json = parseJson(Buffer.from(text));
  return typeof json === 'string' ? json : withTrailingSpace(json);
}

export function parse(text: string, work: Work, what = 'the result of the path'): Json {
  const json = tryParse(text, work);
  if (typeof json === 'string') throw new PropertyError(`${what} is not valid JSON (${json})`);
  return json;
}

/** Makes an array of items, or an object of `"name":value` parts. */
export function enclose(brackets: '[]' | '{}', parts: readonly string[], work: Work): Json {
  // Paid for before they are joined, since a thousand parts can each be the whole document.
  for (const part of parts) work.scan(part.length);
  return parse(brackets.charAt(0) + parts.join(',') + brackets.charAt(1), work);
}

export function arrayOf(items: readonly (Json | undefined)[], work: Work): Json {
  return enclose('[]', items.filter((item) => item !== undefined).map(writtenOf), work);
}

/** Quotes as Go does, which also escapes what HTML and scripts would trip on. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** What a value says as a flag, if it says anything. */
export function flagOf(json: Json | undefined): boolean | undefined {
  const value: unknown = json?.node.value;
  if (typeof value === 'boolean' || typeof value === 'number') return Boolean(value);
  if (typeof value !== 'string' || !/^(?:1|t|true|0|f|false)$/i.test(value)) return undefined;
  return /^[1t]/i.test(value);
}

/** The order of their UTF-8 bytes, which differs from JavaScript's beyond the first plane. */
export function compareText(left: string, right: string, work: Work): number {
  let at = 0;
  while (at < left.length && left.charCodeAt(at) === right.charCodeAt(at)) at++;
  work.spend(1);
  work.scan(at);
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}
