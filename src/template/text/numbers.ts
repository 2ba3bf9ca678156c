const longestNumber = 1000;
const prefixed = /^0(?:x(?:_?[\da-f])+|o?(?:_?[0-7])+|b(?:_?[01])+)$/;

export function fitsInt64(integer: bigint): boolean {
  return BigInt.asIntN(64, integer) === integer;
}

/** An integer as Go's source spells it: `-12`, `1_000`, `0x1f`, `0o17`, `017`, `0b11`. */
export function parseInteger(text: string): bigint | undefined {
  if (text.length > longestNumber) return undefined;
  const unsigned = text.replace(/^[+-]/, '').toLowerCase();
  if (!/^(?:0|[1-9](?:_?\d)*)$/.test(unsigned) && !prefixed.test(unsigned)) return undefined;
  const size = BigInt(unsigned.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -size : size;
}

/** Plain digits in base 8 or 10, and zero for anything else. */
export function parseDigits(text: string, base: 8 | 10): bigint {
  const [, sign, digits] = /^([+-]?)(\d{1,100})$/.exec(text) ?? [];
  if (!digits || (base === 8 && /[89]/.test(digits))) return 0n;
  const size = BigInt(base === 8 ? `0o${digits}` : digits);
  return sign === '-' ? -size : size;
}

export function parseFloat64(text: string): number | undefined {
  if (text.length > longestNumber) return undefined;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const plain = text.replace(/(?<=\d)_(?=\d)/g, '');
  const value = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** The number 0.`digits` × 10^`point`. Zero has no digits. */
export interface Digits {
  digits: string;
  point: number;
}

/** The fewest digits that read back as the same float. */
export function shortestDigits(size: number): Digits {
  if (size === 0) return { digits: '', point: 1 };
  const [mantissa = '', exponent] = size.toExponential().split('e');
  return { digits: mantissa.replace('.', ''), point: Number(exponent) + 1 };
}

function exactDigits(size: number | bigint): Digits {
  if (Number(size) === 0) return shortestDigits(0);
  let [whole, doublings] = [size, 0];
  for (; typeof whole === 'number' && !Number.isInteger(whole); doublings++) whole *= 2;
  const digits = String(BigInt(whole) * 5n ** BigInt(doublings));
  return { digits: withoutTrailingZeros(digits), point: digits.length - doublings };
}

/** Rounds half to even, as Go does and `toFixed` does not. */
function rounded({ digits, point }: Digits, count: number): Digits {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return shortestDigits(0);
  const kept = BigInt(digits.slice(0, count));
  const rest = digits.slice(count);
  const roundsUp = rest === '5' ? kept % 2n === 1n : rest > '5';
  if (!roundsUp && kept === 0n) return shortestDigits(0);
  const result = String(roundsUp ? kept + 1n : kept);
  return { digits: withoutTrailingZeros(result), point: point + result.length - count };
}

function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

function fixed({ digits, point }: Digits, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point < 0 ? '0'.repeat(-point) + digits : digits.slice(point);
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0')}` : whole;
}

function scientific({ digits, point }: Digits, places: number): string {
  const exponent = String(Math.abs(point - 1)).padStart(2, '0');
  return `${fixed({ digits, point: 1 }, places)}e${point > 0 ? '+' : '-'}${exponent}`;
}

function general(number: Digits, widest: number): string {
  const { digits, point } = number;
  return point < -3 || point > widest
    ? scientific(number, digits.length - 1)
    : fixed(number, digits.length - point);
}

/** Go's `%e`, `%f` and `%g`, for a finite number without its sign. */
export function formatFloat(size: number | bigint, verb: string, precision?: number): string {
  if (verb === 'g' && precision === undefined) return general(shortestDigits(Number(size)), 6);
  const exact = exactDigits(size);
  const places = precision ?? 6;
  if (verb === 'f') return fixed(rounded(exact, exact.point + places), places);
  if (verb === 'e') return scientific(rounded(exact, places + 1), places);
  return general(rounded(exact, places || 1), places || 1);
}
