// Go's durations, such as `1h30m`. The package parse-duration will not do: it takes `1d` and `1 h`,
// which Go refuses, and it rounds, where templates count to the nanosecond.
export const second = 1_000_000_000n;
export const minute = 60n * second;
export const hour = 60n * minute;

const units: Record<string, bigint> = {
  ...{ ns: 1n, us: 1000n, µs: 1000n, μs: 1000n, ms: 1_000_000n },
  ...{ s: second, m: minute, h: hour },
};

const term = `([0-9]+([.][0-9]*)?|[.][0-9]+)(${Object.keys(units).join('|')})`;

/** With no sign. The API server applies the same pattern. */
export const durationPattern = new RegExp(`^(0|(${term})+)$`);

export function durationNanoseconds(duration: string): bigint {
  return duration.matchAll(new RegExp(term, 'g')).reduce((sum, [, amount = '', , unit = '']) => {
    const [whole = '', fraction = ''] = amount.split('.');
    return sum + (BigInt(whole + fraction) * (units[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  }, 0n);
}

export const durationSeconds = (duration: string): number =>
  Number(durationNanoseconds(duration)) / 1e9;
