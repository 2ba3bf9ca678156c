import type { Budget } from '../budget.ts';
import { decode, encodeRune } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { fitsInt64, parseFloat64, parseInteger } from '../text/numbers.ts';
import { controlEscapes } from '../text/quote.ts';

export interface Token {
  type: (typeof tokenPatterns)[number][0];
  text: string;
  at: number;
  followsSpace: boolean;
}

/** Text to copy, or what stands between `{{` and `}}`. Comments and trimmed space are gone. */
export type Piece = { at: number; text: string } | Action;

export interface Action {
  at: number;
  tokens: Token[];
  end: number;
}

const tokenPatterns = [
  ['number', /(?:[+-]\.?|\.)?\d(?:[\w.]|(?<=[eEpP])[+-])*/y],
  ['field', /\.[\w\x80-\xff]*/y],
  ['word', /[\w\x80-\xff]+/y],
  ['sign', /:=|[=|(),]/y],
  ['variable', /\$[\w\x80-\xff]*/y],
  ['string', /"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"|`[^`]*`/y],
  ['character', /'[^'\\\n]*(?:\\[^\n][^'\\\n]*)*'/y],
] as const;

const closing = /[ \t\r\n]-\}\}|\}\}/y;
const stepsPerToken = 6;

export function lex(source: string, budget: Budget): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  while (at < source.length) {
    const found = source.indexOf('{{', at);
    const open = found < 0 ? source.length : found;
    const trims = source[open + 2] === '-' && isSpace(source[open + 3]);
    let end = open;
    while (trims && end > at && isSpace(source[end - 1])) end--;
    if (end > at) pieces.push({ at, text: source.slice(at, end) });
    if (found < 0) break;

    budget.spend(stepsPerToken);
    const start = open + (trims ? 4 : 2);
    if (source.startsWith('/*', start)) {
      at = afterComment(source, start);
    } else {
      const action = lexAction(source, open, start, budget);
      pieces.push(action);
      at = afterClosing(source, action.end);
    }
  }
  return pieces;
}

function lexAction(source: string, open: number, start: number, budget: Budget): Action {
  const tokens: Token[] = [];
  let at = start;
  while (matchAt(closing, source, at) === undefined) {
    if (at >= source.length) refuse('`{{` is never closed', open);
    if (isSpace(source[at])) {
      at++;
      continue;
    }
    budget.spend(stepsPerToken);
    const token = tokenAt(source, at);
    tokens.push(token);
    at += token.text.length;
  }
  return { at: open, tokens, end: at };
}

function tokenAt(source: string, at: number): Token {
  for (const [type, pattern] of tokenPatterns) {
    const text = matchAt(pattern, source, at);
    if (text === undefined) continue;
    if (type === 'field' || type === 'word' || type === 'variable') checkName(source, at, text);
    return { type, text, at, followsSpace: isSpace(source[at - 1]) };
  }
  const character = source.charAt(at);
  if ('"\'`'.includes(character)) refuse('a quote is never closed', at);
  return refuse(character === '}' ? 'an action ends with `}}`' : 'unexpected character', at);
}

function checkName(source: string, at: number, name: string): void {
  if (!/^[.$]?[\p{L}\p{Nd}_]*$/u.test(decode(name))) {
    refuse('unexpected character, such as a curly quote or a no-break space', at);
  }
  if (name.startsWith('.') && source[at + name.length] === '-') {
    refuse('a name cannot hold `-`: read such a key as `index . "my-key"`', at + name.length);
  }
}

function afterComment(source: string, start: number): number {
  const end = source.indexOf('*/', start + 2);
  if (end < 0) refuse('a comment is never closed', start);
  return afterClosing(source, end + 2);
}

function afterClosing(source: string, at: number): number {
  const mark = matchAt(closing, source, at) ?? refuse('`}}` must follow a comment at once', at);
  let end = at + mark.length;
  while (mark !== '}}' && isSpace(source[end])) end++;
  return end;
}

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.test(source) ? source.slice(at, pattern.lastIndex) : undefined;
}

function isSpace(character: string | undefined): boolean {
  return character === ' ' || character === '\n' || character === '\t' || character === '\r';
}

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
