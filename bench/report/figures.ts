// The figures of single runs that the targets, the tables and the chart have in common.
import type { Contender } from '../contenders/contender.ts';
import { backendCalls, valueReads } from '../meters/meter.ts';
import { total } from '../meters/tally.ts';
import type { ByContender } from '../results.ts';
import { median } from '../sample.ts';
import type { FirstSync } from '../workloads/first-sync.ts';
import type { Rest } from '../workloads/rest.ts';
import type { FanOut } from '../workloads/rotation.ts';

export const titles: Record<Contender, string> = {
  floor: 'The floor',
  outrigger: 'Outrigger',
  standalone: 'Standalone',
  peerTuned: 'ESO, tuned',
  peerDefault: 'ESO, defaults',
};

/** Those who took part, by their titles. */
export function entrants<T>(results: ByContender<T>): [title: string, result: T][] {
  const byName: Partial<Record<string, T>> = results;
  return Object.entries(titles).flatMap(([name, title]) => {
    const result = byName[name];
    return result === undefined ? [] : [[title, result]];
  });
}

export const rateOf = ({ objects, seconds }: FirstSync): number => objects / seconds;
export const medianRate = (runs: FirstSync[]): number => median(runs.map(rateOf));
export const medianLatency = (runs: number[][]): number => median(runs.flat());
export const readsOf = ({ usage }: FanOut): number => total(usage.aws, valueReads);
export const callsOf = ({ usage, intervals }: Rest): number =>
  total(usage.aws, backendCalls) / intervals;

/** To three digits, or as many as the whole part has. */
export function rounded(value: number): number {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

export const shown = (value: number): string =>
  rounded(value).toLocaleString('en-US', { maximumFractionDigits: 6 });
