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
export function bytesOf({ text, node }: Json): Uint8Array {
  if (node.type === 'null') return new Uint8Array();
  const written = text.slice(node.offset, node.offset + node.length);
  return Buffer.from(node.type === 'string' ? String(node.value) : written);
}

/** An object's fields in their order, or undefined for any other value. */
export function fieldsOf({ text, node }: Json): [string, Json][] | undefined {
  if (node.type !== 'object') return undefined;
  return (node.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    name && value ? [[String(name.value), { text, node: value }]] : [],
  );
}

/** The field with exactly that name, or else what the name reaches as a path: `a.0.b`, `a\.b`. */
export function propertyOf(json: Json, property: string): Json | undefined {
  const steps = (property.match(/(?:\\.|[^.])+|(?<=^|\.)(?=\.|$)/gs) ?? []).map((step) =>
    step.replace(/\\(.)/gs, '$1'),
  );
  return (
    childOf(json, property) ??
    steps.reduce<Json | undefined>((parent, step) => parent && childOf(parent, step), json)
  );
}

function childOf(json: Json, step: string): Json | undefined {
  if (json.node.type !== 'array') return fieldsOf(json)?.find(([name]) => name === step)?.[1];
  const node = /^\d+$/.test(step) ? json.node.children?.[Number(step)] : undefined;
  return node && { text: json.text, node };
}
