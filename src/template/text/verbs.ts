import { decodingSteps, type Budget } from '../budget.ts';
import { decode, encode, encodeRune, toBuffer } from '../bytes.ts';
import { Numeral } from '../values.ts';
import { formatFloat } from './numbers.ts';
import { quote } from './quote.ts';

/** One `%…` of a format. */
export interface Verb {
  letter: string;
  flags: string;
  width?: number | undefined;
  precision?: number | undefined;
}

export type Scalar = string | boolean | bigint | number | Numeral;

/** Returns undefined if the verb does not suit the value. */
export function formatScalar(value: Scalar, verb: Verb, budget: Budget): string | undefined {
  budget.allocate((verb.width ?? 0) + (verb.precision ?? 0));
  if (value instanceof Numeral) return formatNumeral(value, verb, budget);
  if (typeof value === 'string') return formatString(value, verb, budget);
  if (typeof value === 'bigint') return formatInteger(value, verb, budget);
  if (typeof value === 'number') return formatReal(value, verb, budget);
  return 'tv'.includes(verb.letter) ? padded(String(value), verb, budget) : undefined;
}

function formatNumeral(numeral: Numeral, verb: Verb, budget: Budget): string | undefined {
  const { written, value } = numeral;
  budget.spend(written.length / 4);
  if (verb.letter === 'v' && verb.precision === undefined) return padded(written, verb, budget);
  if (/[efgv]/i.test(verb.letter)) return formatReal(value, verb, budget);
  return formatScalar(/[sq]/.test(verb.letter) ? written : value, verb, budget);
}

function padded(bytes: string, { flags, width }: Verb, budget: Budget): string {
  if (!width) return bytes;
  const missing = Math.max(width - charactersOf(bytes, budget).length, 0);
  if (flags.includes('-')) return bytes + ' '.repeat(missing);
  return (flags.includes('0') ? '0' : ' ').repeat(missing) + bytes;
}

export function charactersOf(bytes: string, budget: Budget): string[] {
  budget.spend(decodingSteps(bytes) + bytes.length / 4);
  return Array.from(decode(bytes));
}

function formatString(bytes: string, verb: Verb, budget: Budget): string | undefined {
  const { letter, flags, precision } = verb;
  if (letter === 'x' || letter === 'X') {
    return padded(hexOfString(bytes.slice(0, precision), verb, budget), verb, budget);
  }
  if (!'svq'.includes(letter)) return undefined;
  const cut =
    precision === undefined
      ? bytes
      : encode(charactersOf(bytes, budget).slice(0, precision).join(''));
  const isQuoted = letter === 'q' || (letter === 'v' && flags.includes('#'));
  return padded(isQuoted ? quoted(cut, verb, budget) : cut, verb, budget);
}

function quoted(bytes: string, { letter, flags }: Verb, budget: Budget): string {
  if (letter === 'v') return quote(bytes, budget);
  const escaped = quote(bytes, budget, { asciiOnly: flags.includes('+') });
  const isRaw =
    flags.includes('#') &&
    !/[^\t -_a-~\x80-\ud7ff\ue000-\ufefe\uff00-\u{10ffff}]/u.test(decode(bytes));
  return isRaw ? `\`${bytes}\`` : escaped;
}

function hexOfString(bytes: string, { letter, flags }: Verb, budget: Budget): string {
  const isSpaced = flags.includes(' ');
  budget.allocate(bytes.length * 2);
  budget.spend(isSpaced ? bytes.length : 0);
  const prefix = flags.includes('#') && bytes ? '0x' : '';
  const digits = toBuffer(bytes).toString('hex');
  const text = prefix + (isSpaced ? digits.replace(/..(?!$)/g, `$& ${prefix}`) : digits);
  return letter === 'X' ? text.toUpperCase() : text;
}

const bases = new Map([
  ['v', { radix: 10, prefix: '' }],
  ['d', { radix: 10, prefix: '' }],
  ['b', { radix: 2, prefix: '0b' }],
  ['o', { radix: 8, prefix: '0' }],
  ['O', { radix: 8, prefix: '' }],
  ['x', { radix: 16, prefix: '0x' }],
  ['X', { radix: 16, prefix: '0x' }],
]);

function formatInteger(value: bigint, verb: Verb, budget: Budget): string | undefined {
  const { letter, flags, precision } = verb;
  const base = bases.get(letter);
  if (!base) return formatCharacter(value, verb, budget);
  if (precision === 0 && value === 0n) return padded('', withoutZeros(verb), budget);
  const sign = signOf(value < 0n, verb);
  const digits = (value < 0n ? -value : value)
    .toString(base.radix)
    .padStart(precision ?? zeroPadding(verb) - sign.length, '0');
  const text = sign + prefixOf(base.prefix, digits, { letter, flags }) + digits;
  return padded(letter === 'X' ? text.toUpperCase() : text, withoutZeros(verb), budget);
}

function prefixOf(prefix: string, digits: string, { letter, flags }: Verb): string {
  if (letter === 'O') return '0o';
  return flags.includes('#') && !(prefix === '0' && digits.startsWith('0')) ? prefix : '';
}

function formatCharacter(value: bigint, verb: Verb, budget: Budget): string | undefined {
  const code = Number(value);
  if (verb.letter === 'c') return padded(encodeRune(code), verb, budget);
  if (verb.letter === 'U') {
    return padded(
      `U+${BigInt.asUintN(64, value).toString(16).padStart(4, '0').toUpperCase()}`,
      withoutZeros(verb),
      budget,
    );
  }
  if (verb.letter !== 'q') return undefined;
  const style = { mark: "'", asciiOnly: verb.flags.includes('+') };
  return padded(quote(encodeRune(code), budget, style), verb, budget);
}

const stepsPerExactFloat = 40;

function formatReal(value: number | bigint, verb: Verb, budget: Budget): string | undefined {
  if (!/[eEfFgGv]/.test(verb.letter)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), verb);
  if (!Number.isFinite(Number(value))) {
    const word = Number.isNaN(value) ? `${sign}NaN` : `${sign || '+'}Inf`;
    return padded(word, withoutZeros(verb), budget);
  }
  const size = typeof value === 'number' ? Math.abs(value) : value < 0n ? -value : value;
  budget.spend(stepsPerExactFloat + Math.abs(Math.log2(Number(size) || 1)) / 4);
  const digits = formatFloat(size, verb.letter.toLowerCase().replace('v', 'g'), verb.precision);
  const text = sign + digits.padStart(zeroPadding(verb) - sign.length, '0');
  return padded(/[EG]/.test(verb.letter) ? text.toUpperCase() : text, verb, budget);
}

function signOf(isNegative: boolean, { letter, flags }: Verb): string {
  if (isNegative) return '-';
  if (flags.includes('+') && letter !== 'v') return '+';
  return flags.includes(' ') ? ' ' : '';
}

function zeroPadding({ flags, width = 0 }: Verb): number {
  return flags.includes('0') && !flags.includes('-') ? width : 0;
}

function withoutZeros(verb: Verb): Verb {
  return { ...verb, flags: verb.flags.replaceAll('0', '') };
}
