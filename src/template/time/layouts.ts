// Go spells a layout as one moment: Mon Jan 2 15:04:05 MST 2006.
import { second } from '../../shared/util/duration.ts';
import type { Zone } from './zones.ts';

export interface Moment {
  nanoseconds: bigint;
  zone: Zone;
}

export const element =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:00|00)?|[.,](?:0+|9+)(?!\d))/;
export const months =
  'January February March April May June July August September October November December'.split(
    ' ',
  );
const weekdays = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const millisecondsPerDay = 86_400_000;

type Field =
  | 'year'
  | 'shortYear'
  | 'month'
  | 'day'
  | 'yearDay'
  | 'hour'
  | 'clock'
  | 'minute'
  | 'second';
export type Fields = Record<Field, number>;

/** What each numeric element shows, how wide it is, and what pads it. */
export const numeric = new Map<string, [Field, number, string]>([
  ['2006', ['year', 4, '0']],
  ['06', ['shortYear', 2, '0']],
  ['01', ['month', 2, '0']],
  ['1', ['month', 2, '']],
  ['02', ['day', 2, '0']],
  ['_2', ['day', 2, ' ']],
  ['2', ['day', 2, '']],
  ['002', ['yearDay', 3, '0']],
  ['__2', ['yearDay', 3, ' ']],
  ['15', ['hour', 2, '0']],
  ['03', ['clock', 2, '0']],
  ['3', ['clock', 2, '']],
  ['04', ['minute', 2, '0']],
  ['4', ['minute', 2, '']],
  ['05', ['second', 2, '0']],
  ['5', ['second', 2, '']],
]);

export function secondsOf({ nanoseconds }: Moment): bigint {
  return (nanoseconds - fractionOf(nanoseconds)) / second;
}

function fractionOf(nanoseconds: bigint): bigint {
  return ((nanoseconds % second) + second) % second;
}

export function fieldsOf(moment: Moment): Fields & { weekday: number } {
  const date = new Date((Number(secondsOf(moment)) + moment.zone.offset) * 1000);
  const [year, hour] = [date.getUTCFullYear(), date.getUTCHours()];
  const sinceNewYear = date.getTime() - new Date(0).setUTCFullYear(year);
  return {
    ...{ year, shortYear: year % 100, month: date.getUTCMonth() + 1, day: date.getUTCDate() },
    ...{ yearDay: Math.floor(sinceNewYear / millisecondsPerDay) + 1, weekday: date.getUTCDay() },
    ...{ hour, clock: hour % 12 || 12, minute: date.getUTCMinutes(), second: date.getUTCSeconds() },
  };
}

export function formatMoment(moment: Moment, layout: string): string {
  const fields = fieldsOf(moment);
  const format = (part: string): string => {
    const [field, width = 0, pad] = numeric.get(part) ?? [];
    if (field) return String(fields[field]).padStart(width, pad);
    if (/^[-Z]|MST/.test(part)) return formatZone(moment.zone, part);
    if (/^[.,]/.test(part)) return formatFraction(moment, part);
    if (/^p/i.test(part)) return fields.hour < 12 ? part.replace('P', 'A').replace('p', 'a') : part;
    return namesFor(part)[part.startsWith('J') ? fields.month - 1 : fields.weekday] ?? '';
  };
  return layout
    .split(element)
    .map((part, index) => (index % 2 === 0 ? part : format(part)))
    .join('');
}

export function namesFor(part: string): string[] {
  const names = part.startsWith('J') ? months : weekdays;
  return part.length === 3 ? names.map((name) => name.slice(0, 3)) : names;
}

function formatFraction({ nanoseconds }: Moment, part: string): string {
  const all = part.charAt(0) + String(fractionOf(nanoseconds)).padStart(9, '0');
  const shown = all.slice(0, part.length);
  return part.endsWith('9') ? shown.replace(/[.,]?0*$/, '') : shown;
}

function formatZone({ name, offset }: Zone, part: string): string {
  if (part === 'MST') return name || formatZone({ name, offset }, '-0700');
  if (part.startsWith('Z') && offset === 0) return 'Z';
  const clock = new Date(Math.abs(offset) * 1000).toISOString().slice(11, 19);
  const digits = part.includes(':') ? clock : clock.replaceAll(':', '');
  return (offset < 0 ? '-' : '+') + digits.slice(0, part.length - 1);
}
