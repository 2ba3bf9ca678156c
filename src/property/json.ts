import { isUtf8 } from 'node:buffer';
import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';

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

export function writtenOf({ text, node }: Json): string {
  return text.slice(node.offset, node.offset + node.length);
}

/** An object's fields in their order, or undefined for any other value. */
export function fieldsOf({ text, node }: Json): [string, Json][] | undefined {
  if (node.type !== 'object') return undefined;
  return (node.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    name && value ? [[String(name.value), { text, node: value }]] : [],
  );
}
