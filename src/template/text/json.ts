import { isUtf8 } from 'node:buffer';
import { visit } from 'jsonc-parser';
import { checkDepth, decodingSteps, Writer, type Budget } from '../budget.ts';
import { decode, encode, hexOf, toBuffer } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { contentOf, Dict, Numeral, sortedEntries, Struct, type Value } from '../values.ts';
import { replacedCharacters } from './quote.ts';

const stepsPerToken = 3;

/** Returns undefined if the text is not JSON. */
export function readJson(bytes: string, budget: Budget): Value | undefined {
  budget.spend(decodingSteps(bytes) + bytes.length / 6);
  const text = decode(bytes).replace(/^\ufeff/, '');
  const roots: Value[] = [];
  const open: (Value[] | Dict)[] = [];
  let key = '';
  const add = (value: Value): void => {
    budget.spend(stepsPerToken);
    const parent = open.at(-1) ?? roots;
    if (parent instanceof Dict) parent.set(key, value);
    else parent.push(value);
  };
  const begin = (container: Value[] | Dict): void => {
    add(container);
    budget.spend(stepsPerToken);
    checkDepth(open.push(container));
  };
  const notJson = new SyntaxError();
  const visitor = {
    onObjectBegin: () => begin(new Dict()),
    onArrayBegin: () => begin([]),
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty: (name: string) => (key = encode(name)),
    onLiteralValue(value: string | number | boolean | null, offset: number, length: number) {
      if (typeof value === 'number') add(new Numeral(text.slice(offset, offset + length)));
      else add(typeof value === 'string' ? encode(value) : value);
    },
    onError() {
      throw notJson;
    },
  };
  try {
    budget.spend(40);
    visit(text, visitor, { disallowComments: true });
    return roots[0];
  } catch (error) {
    if (error === notJson) return undefined;
    throw error;
  }
}

export interface JsonStyle {
  indent: string;
  escapesHtml: boolean;
}

/** As Go's `encoding/json` writes it, with keys in order. */
export function writeJson(value: Value, style: JsonStyle, budget: Budget): string {
  const out = new Writer(budget);
  const write = (item: Value, margin: string): void => {
    if (item instanceof Struct) write(contentOf(item, budget), margin);
    else if (item instanceof Dict) writeAll('{}', sortedEntries(item, budget), margin);
    else if (Array.isArray(item)) writeAll('[]', item.entries(), margin);
    else out.write(typeof item === 'string' ? jsonString(item, style, budget) : jsonScalar(item));
  };
  const writeAll = (pair: string, all: Iterable<[string | number, Value]>, margin: string): void =>
    budget.nested(() => {
      const inner = margin + style.indent;
      let isEmpty = true;
      for (const [key, item] of all) {
        out.write((isEmpty ? pair.charAt(0) : ',') + inner);
        isEmpty = false;
        if (typeof key === 'string')
          out.write(`${jsonString(key, style, budget)}:${margin && ' '}`);
        write(item, inner);
      }
      out.write(isEmpty ? pair : margin + pair.charAt(1));
    });
  write(value, style.indent && '\n');
  return out.text;
}

export function jsonScalar(value: boolean | bigint | number | Numeral | null): string {
  const number = value instanceof Numeral && !/\d/.test(value.decimal) ? NaN : value;
  if (typeof number === 'number' && !Number.isFinite(number)) refuse('a number is not finite');
  if (value instanceof Numeral) return value.decimal;
  return Object.is(value, -0) ? '-0' : String(value);
}

/** Go would write U+FFFD for each stray byte, and so lose it without a word. */
export function checkUtf8(bytes: string): void {
  if (!isUtf8(toBuffer(bytes))) refuse('a string is not UTF-8: pass it through `b64enc` first');
}

function jsonString(bytes: string, { escapesHtml }: JsonStyle, budget: Budget): string {
  budget.scan(bytes.length + 64);
  checkUtf8(bytes);
  const special = escapesHtml
    ? /["\\<>&\u2028\u2029]|[^ -\u{10ffff}]/gu
    : /["\\\u2028\u2029]|[^ -\u{10ffff}]/gu;
  const escape = (character: string): string => {
    const escaped = JSON.stringify(character).slice(1, -1);
    return escaped === character ? `\\u${hexOf(character.charCodeAt(0), 4)}` : escaped;
  };
  return `"${replacedCharacters(bytes, special, escape, budget)}"`;
}
