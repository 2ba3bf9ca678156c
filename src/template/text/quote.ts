import { decodingSteps, replaced, type Budget } from '../budget.ts';
import { decode, encode, hexOf, strayByte } from '../bytes.ts';

export const controlEscapes = new Map([
  ['\x07', '\\a'],
  ['\b', '\\b'],
  ['\f', '\\f'],
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
  ['\v', '\\v'],
]);

/** Replaces characters, as opposed to bytes. The pattern needs the flags `g` and `u`. */
export function replacedCharacters(
  bytes: string,
  pattern: RegExp,
  replace: (match: string) => string,
  budget: Budget,
): string {
  budget.spend(decodingSteps(bytes));
  return encode(replaced(decode(bytes), pattern, replace, budget));
}

/** Go's `strconv.Quote`. */
export function quote(
  bytes: string,
  budget: Budget,
  { mark = '"', asciiOnly = false } = {},
): string {
  const escape = (character: string): string => {
    if (character === mark || character === '\\') return `\\${character}`;
    return '"\''.includes(character) ? character : escapeOf(character);
  };
  const special = asciiOnly ? /["'\\]|[^ -~]/gu : /["'\\]|(?! )[\p{C}\p{Z}]/gu;
  return mark + replacedCharacters(bytes, special, escape, budget) + mark;
}

function escapeOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const byte = code < 0x80 ? code : strayByte(character);
  if (byte !== undefined) return controlEscapes.get(character) ?? `\\x${hexOf(byte, 2)}`;
  return code < 0x10000 ? `\\u${hexOf(code, 4)}` : `\\U${hexOf(code, 8)}`;
}
