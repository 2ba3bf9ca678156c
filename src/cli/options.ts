import { Option, InvalidArgumentError } from 'commander';
import { settingName } from '../shared/kit/controller-settings.ts';
import { durationPattern, durationSeconds } from '../shared/util/duration.ts';

export const commaSeparated = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(','),
];

export const contextOption = (
  description = 'the context of the kubeconfig (default: its current one)',
): Option => new Option('--context <name>', description);

/** An action whose code is loaded once it is chosen, so that no command waits for another's SDKs. */
export function lazily<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => Promise<void>>,
): (...args: Args) => Promise<void> {
  return async (...args) => (await load())(...args);
}

const most = 1e9;

/** Commas must group by threes, since `0,5` may mean a half. */
const written = /^(\d+(_\d+)*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?(e\d+)?$/;

function numberIn(text: string): number | undefined {
  const value = Number(text.replace(/[,_]/g, ''));
  return written.test(text) && value <= most ? value : undefined;
}

export function amount(text: string): number {
  const value = numberIn(text);
  if (value !== undefined) return value;
  throw new InvalidArgumentError('Give a number from 0 to a billion, such as 1500 or 0.5.');
}

export function count(text: string): number {
  const value = numberIn(text);
  // `1.000` may mean a thousand.
  if (value !== undefined && value >= 1 && !text.includes('.')) return value;
  throw new InvalidArgumentError('Give a whole number from 1 to a billion, such as 1500.');
}

/** The longest that a timer of Node's can wait. */
const mostSeconds = 24 * 86_400;

/** A duration such as `90s`, `1h30m` or `7d`, or a number of seconds. */
export function seconds(text: string): number {
  const [, days = '0', rest = text] = /^(\d+)d(.*)$/.exec(text) ?? [];
  const within = durationPattern.test(rest || '0')
    ? durationSeconds(rest)
    : rest === text
      ? numberIn(text)
      : NaN;
  const total = Number(days) * 86_400 + (within ?? NaN);
  if (total > 0 && total <= mostSeconds) return total;
  throw new InvalidArgumentError('Give a duration of up to 24 days, such as 90s, 1h30m or 7d.');
}

export const localClusters = ['east', 'west'];

/** One cluster for each wave. */
export function waveOrder(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => localClusters.includes(name)) && new Set(names).size === names.length)
    return names;
  throw new InvalidArgumentError('Give east and west once each, in order, such as east,west.');
}

export function delays(text: string, earlier = new Map<string, number>()): Map<string, number> {
  const [, cluster, duration = ''] = /^(east|west)=(.*)$/.exec(text) ?? [];
  if (!cluster)
    throw new InvalidArgumentError('Give east or west and a duration, such as west=2m.');
  return new Map([...earlier, [cluster, seconds(duration)]]);
}

export function namedValues(text: string, earlier: object = {}): Record<string, string> {
  const [, name = '', value = ''] = /^(.*?)=(.*)$/s.exec(text) ?? [];
  if (!settingName.test(name))
    throw new InvalidArgumentError('Give a name and a value, such as region=us-east-1.');
  return { ...earlier, [name]: value };
}
