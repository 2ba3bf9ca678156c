const secondsPerUnit: Record<string, number> = {
  ns: 1e-9,
  us: 1e-6,
  µs: 1e-6,
  μs: 1e-6,
  ms: 1e-3,
  s: 1,
  m: 60,
  h: 3600,
};

const term = `([0-9]+([.][0-9]*)?|[.][0-9]+)(${Object.keys(secondsPerUnit).join('|')})`;

/** A duration as Go writes it, such as `1h30m`. The API server applies the same pattern. */
export const durationPattern = new RegExp(`^(0|(${term})+)$`);

export function durationSeconds(duration: string): number {
  return duration
    .matchAll(new RegExp(term, 'g'))
    .reduce(
      (sum, [, amount, , unit = '']) => sum + Number(amount) * (secondsPerUnit[unit] ?? 0),
      0,
    );
}
