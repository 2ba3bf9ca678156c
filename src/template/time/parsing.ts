import { second } from '../../shared/util/duration.ts';
import { element, months, namesFor, numeric, type Fields, type Moment } from './layouts.ts';
import { parseOffset, utc, type Zone } from './zones.ts';

interface Reading extends Partial<Fields> {
  isAfternoon?: boolean;
  fraction: string;
  zone: Zone;
}

export function parseMoment(layout: string, text: string): Moment | undefined {
  const reading: Reading = { fraction: '', zone: utc };
  const parts = layout.split(element);
  let rest = text;
  for (const [index, part] of parts.entries()) {
    const takesFraction = !/^[.,]/.test(parts[index + 2] ?? '');
    const size =
      index % 2 === 0 ? literalSize(part, rest) : read(part, rest, reading, takesFraction);
    if (size === undefined) return undefined;
    rest = rest.slice(size);
  }
  return rest === '' ? momentOf(reading) : undefined;
}

function literalSize(literal: string, rest: string): number | undefined {
  const pattern = literal.replace(/[^\w ]/g, '\\$&').replace(/ +/g, ' +');
  return new RegExp(`^${pattern}`).exec(rest)?.[0].length;
}

/** Returns how much of the text the element takes. */
function read(
  part: string,
  rest: string,
  into: Reading,
  takesFraction: boolean,
): number | undefined {
  const [field, width = 0, pad] = numeric.get(part) ?? [];
  if (!field) return readWord(part, rest, into);
  const least = pad === '0' && field !== 'hour' ? width : 1;
  const fraction = field === 'second' && takesFraction ? String.raw`(?:[.,](\d+))?` : '';
  const pattern = `^${pad === ' ' ? ' *' : ''}(\\d{${least},${width}})${fraction}`;
  const match = new RegExp(pattern).exec(rest);
  if (!match) return undefined;
  into[field] = Number(match[1]);
  into.fraction = match[2] ?? into.fraction;
  return match[0].length;
}

function readWord(part: string, rest: string, into: Reading): number | undefined {
  const [found] = new RegExp(`^(?:${wordPattern(part)})`, 'i').exec(rest) ?? [];
  if (found === undefined) return undefined;
  if (/^[.,]/.test(part)) into.fraction = found.slice(1);
  else if (/^[-Z]/.test(part)) into.zone = zoneOf(parseOffset(found));
  else if (part === 'MST') into.zone = { ...into.zone, name: found };
  else if (/^p/i.test(part)) into.isAfternoon = /^p/i.test(found);
  else if (part.startsWith('J')) {
    into.month = months.findIndex((name) => name.toLowerCase().startsWith(found.toLowerCase())) + 1;
  }
  return found.length;
}

function wordPattern(part: string): string {
  if (/^[.,]9/.test(part)) return String.raw`[.,]\d+|`;
  if (/^[.,]/.test(part)) return String.raw`[.,]\d{${part.length - 1}}`;
  if (/^[-Z]/.test(part))
    return `${part.startsWith('Z') ? 'Z|' : ''}[+-]${part.slice(1).replace(/\d/g, '\\d')}`;
  if (part === 'MST') return '[A-Z]{3,5}';
  return /^p/i.test(part) ? '[ap]m' : namesFor(part).join('|');
}

function zoneOf(offset: number): Zone {
  return offset === 0 ? utc : { name: '', offset };
}

function momentOf(reading: Reading): Moment | undefined {
  const { month = 1, day = 1, yearDay, minute = 0, second: seconds = 0, zone } = reading;
  const hour = hourOf(reading);
  const date = new Date(0);
  date.setUTCFullYear(yearOf(reading), month - 1, day);
  const exists = date.getUTCMonth() === month - 1 && month <= 12;
  if (!exists || hour > 23 || Math.max(minute, seconds) > 59) return undefined;
  if (yearDay) date.setUTCMonth(0, yearDay);
  const whole = BigInt(date.setUTCHours(hour, minute, seconds) / 1000 - zone.offset);
  return {
    zone,
    nanoseconds: whole * second + BigInt(reading.fraction.padEnd(9, '0').slice(0, 9)),
  };
}

function yearOf({ year = 0, shortYear }: Reading): number {
  return shortYear === undefined ? year : shortYear + (shortYear >= 69 ? 1900 : 2000);
}

function hourOf({ hour = 0, clock = hour, isAfternoon }: Reading): number {
  return isAfternoon === undefined || clock > 12 ? clock : (clock % 12) + (isAfternoon ? 12 : 0);
}
