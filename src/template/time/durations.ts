export const second = 1_000_000_000n;
export const minute = 60n * second;
export const hour = 60n * minute;

const units = new Map(
  Object.entries({
    ...{ ns: 1n, us: 1000n, '\xc2\xb5s': 1000n, '\xce\xbcs': 1000n, ms: 1_000_000n },
    ...{ s: second, m: minute, h: hour },
  }),
);
const longest = 200;

/** Go's `ParseDuration`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0n;
  if (unsigned === '' || unsigned.length > longest) return undefined;
  let sum = 0n;
  for (const term of unsigned.split(/(?<=[^\d.])(?=[\d.])/)) {
    const length = termOf(term);
    if (length === undefined) return undefined;
    sum += length;
  }
  const signed = text.startsWith('-') ? -sum : sum;
  return BigInt.asIntN(64, signed) === signed ? signed : undefined;
}

function termOf(term: string): bigint | undefined {
  const [, whole = '', fraction = '', name = ''] = /^(\d*)\.?(\d*)(\D+)$/.exec(term) ?? [];
  const unit = units.get(name);
  if (!unit || whole + fraction === '') return undefined;
  return (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
}

export function formatSeconds(seconds: bigint): string {
  if (seconds < 0n) return `-${formatSeconds(-seconds)}`;
  const hours = seconds >= 3600n ? `${seconds / 3600n}h` : '';
  const minutes = seconds >= 60n ? `${(seconds / 60n) % 60n}m` : '';
  return `${hours}${minutes}${seconds % 60n}s`;
}
