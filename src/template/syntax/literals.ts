import { decode, encodeRune } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { fitsInt64, parseFloat64, parseInteger } from '../text/numbers.ts';
import { controlEscapes } from '../text/quote.ts';
import type { Token } from './lexer.ts';

const escape = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^])/g;
const escaped = new Map([...controlEscapes].map(([character, name]) => [name, character]));

export function stringOf({ text, at }: Token): string {
  const inner = text.slice(1, -1);
  if (text.startsWith('`')) return inner.replaceAll('\r', '');
  return inner.replace(
    escape,
    (sequence, offset: number) =>
      unescape(sequence, text.charAt(0)) ??
      refuse('unknown escape: double the backslash, or use backquotes', at + 1 + offset),
  );
}

function unescape(sequence: string, quote: string): string | undefined {
  const letter = sequence.charAt(1);
  if (sequence.length === 2) {
    return letter === quote || letter === '\\' ? letter : escaped.get(sequence);
  }
  if (letter <= '3') return String.fromCharCode(parseInt(sequence.slice(1), 8));
  const code = parseInt(sequence.slice(2), 16);
  return letter === 'x' ? String.fromCharCode(code) : encodeRune(code);
}

export function characterOf(token: Token): bigint {
  const bytes = stringOf(token);
  const [character, more] = bytes.length === 1 ? bytes : decode(bytes);
  if (!character || more) refuse('single quotes hold one character: use double quotes', token.at);
  return BigInt(character.codePointAt(0) ?? 0);
}

export function numberOfToken({ text, at }: Token): bigint | number {
  const integer = parseInteger(text);
  if (integer !== undefined) {
    return fitsInt64(integer) ? integer : refuse('the integer does not fit in 64 bits', at);
  }
  const float = /[.eEpP]/.test(text) ? parseFloat64(text) : undefined;
  return float ?? refuse('this is not a number', at);
}
