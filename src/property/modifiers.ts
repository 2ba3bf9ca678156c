import {
  arrayOf,
  childrenOf,
  enclose,
  flagOf,
  isContainer,
  membersOf,
  parse,
  quote,
  tryParse,
  valuesNamed,
  writtenOf,
  type Field,
  type Json,
} from './json.ts';
import { prettyText } from './pretty.ts';
import type { Work } from './work.ts';

interface Call {
  /** What follows the colon. */
  argument: string;
  work: Work;
  follow: (json: Json | undefined, path: string, work: Work) => Json | undefined;
}

export type Modifier = (json: Json | undefined, call: Call) => Json | undefined;

export const modifiers: ReadonlyMap<string, Modifier> = new Map<string, Modifier>([
  ['this', (json) => json],
  // Only valid JSON gets this far.
  ['valid', (json) => json],
  ['ugly', (json, { work }) => json && ugly(json, work)],
  ['pretty', (json, call) => json && pretty(json, call)],
  ['reverse', (json, { work }) => json && reverse(json, work)],
  ['flatten', (json, call) => (json && isArray(json) ? flatten(json, call) : json)],
  ['join', (json, call) => (json && isArray(json) ? join(json, call) : json)],
  ['group', (json, { work }) => (json?.node.type === 'object' ? group(json, work) : undefined)],
  ['keys', (json, { work }) => enclose('[]', json ? keys(json, work) : [], work)],
  ['values', (json, { work }) => values(json, work)],
  ['tostr', (json, { work }) => toText(json, work)],
  ['fromstr', (json, { work }) => fromText(json, work)],
  ['dig', dig],
]);

const isArray = ({ node }: Json): boolean => node.type === 'array';
const written = ({ key, value }: Field): string => `${key}:${writtenOf(value)}`;
const contentOf = (json: Json): string => writtenOf(json).trimEnd().slice(1, -1);

function optionsOf({ argument, work }: Call): (name: string) => Json | undefined {
  const options = argument === '' ? undefined : parse(argument, work, "a modifier's argument");
  return (name) => options && valuesNamed(options, name, work).at(-1);
}

/** The value and all below it, in the order of the text. It keeps its own stack, for deep values. */
function walk(root: Json, enters: (json: Json) => boolean, work: Work): Json[] {
  const visited: Json[] = [];
  const waiting = [root];
  for (let json; (json = waiting.pop());) {
    visited.push(json);
    if (enters(json)) for (const child of childrenOf(json, work).reverse()) waiting.push(child);
  }
  work.spend(visited.length);
  return visited;
}

function ugly(json: Json, work: Work): Json {
  work.spend(json.node.length / 2);
  return parse(writtenOf(json).replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/gs, '$1'), work);
}

function pretty(json: Json, call: Call): Json {
  const option = optionsOf(call);
  const space = (name: string, fallback: string): string =>
    String(option(name)?.node.value ?? fallback).replace(/[^ \t\n\r]/g, '');
  const style = {
    indent: space('indent', '  '),
    prefix: space('prefix', ''),
    width: Math.trunc(Number(option('width')?.node.value ?? 80)) || 0,
    sortKeys: flagOf(option('sortKeys')) === true,
  };
  return parse(prettyText(json, style, call.work), call.work);
}

function reverse(json: Json, work: Work): Json {
  if (isArray(json)) return arrayOf(childrenOf(json, work).reverse(), work);
  return isContainer(json)
    ? enclose('{}', membersOf(json, work).reverse().map(written), work)
    : json;
}

function flatten(array: Json, call: Call): Json {
  const { work } = call;
  if (flagOf(optionsOf(call)('deep'))) {
    return arrayOf(
      walk(array, isArray, work).filter((json) => !isArray(json)),
      work,
    );
  }
  work.scan(array.node.length);
  const parts = childrenOf(array, work).map((item) =>
    isArray(item) ? contentOf(item).trim() : writtenOf(item),
  );
  return enclose('[]', parts.filter(Boolean), work);
}

function join(array: Json, call: Call): Json {
  const { work } = call;
  const objects = childrenOf(array, work).filter(
    ({ node }) => node.type === 'object' && node.children?.length,
  );
  if (flagOf(optionsOf(call)('preserve'))) return enclose('{}', objects.map(contentOf), work);
  const joined = new Map<string, Field>();
  work.scan(array.node.length);
  for (const field of objects.flatMap((object) => membersOf(object, work))) {
    joined.set(field.name, { ...field, key: joined.get(field.name)?.key ?? field.key });
  }
  return enclose('{}', [...joined.values()].map(written), work);
}

/** Turns an object of columns into an array of rows. */
function group(object: Json, work: Work): Json {
  const rows: string[][] = [];
  for (const column of membersOf(object, work).filter(({ value }) => isArray(value))) {
    childrenOf(column.value, work).forEach((value, index) => {
      work.spend(column.key.length);
      (rows[index] ??= []).push(written({ ...column, value }));
    });
  }
  return enclose(
    '[]',
    rows.map((row) => `{${row.join(',')}}`),
    work,
  );
}

function keys(json: Json, work: Work): string[] {
  if (json.node.type === 'object') return membersOf(json, work).map(({ key }) => key);
  return (isArray(json) ? childrenOf(json, work) : [json]).map(() => 'null');
}

function values(json: Json | undefined, work: Work): Json {
  if (json && isArray(json)) return json;
  return arrayOf(json && isContainer(json) ? childrenOf(json, work) : [json], work);
}

function toText(json: Json | undefined, work: Work): Json {
  const text = json ? writtenOf(json) : '';
  work.spend(text.length);
  return parse(quote(text), work);
}

function fromText(json: Json | undefined, work: Work): Json | undefined {
  if (json?.node.type !== 'string') return json?.node.type === 'null' ? undefined : json;
  const inner = tryParse(String(json.node.value), work);
  return typeof inner === 'string' ? undefined : inner;
}

function dig(json: Json | undefined, { argument, work, follow }: Call): Json {
  const places = json ? walk(json, isContainer, work) : [json];
  return arrayOf(
    places.map((place) => follow(place, argument, work)),
    work,
  );
}
