import { durationNanoseconds, durationPattern } from '../../shared/util/duration.ts';
import { decode } from '../bytes.ts';

const longest = 200;

/** Go's `ParseDuration`, in nanoseconds. */
export function parseDuration(bytes: string): bigint | undefined {
  const unsigned = decode(bytes).replace(/^[+-]/, '');
  if (unsigned.length > longest || !durationPattern.test(unsigned)) return undefined;
  const signed = durationNanoseconds(unsigned) * (bytes.startsWith('-') ? -1n : 1n);
  return BigInt.asIntN(64, signed) === signed ? signed : undefined;
}

export function formatSeconds(seconds: bigint): string {
  if (seconds < 0n) return `-${formatSeconds(-seconds)}`;
  const hours = seconds >= 3600n ? `${seconds / 3600n}h` : '';
  const minutes = seconds >= 60n ? `${(seconds / 60n) % 60n}m` : '';
  return `${hours}${minutes}${seconds % 60n}s`;
}
