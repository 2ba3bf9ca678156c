import type { Budget } from '../budget.ts';

export interface Zone {
  name: string;
  /** Seconds east of UTC. */
  offset: number;
}

export const utc: Zone = { name: 'UTC', offset: 0 };

const stepsPerZone = 5000;

/** An unknown name gives UTC, as in sprig, and so does `Local`. */
export function zoneAt(timeZone: string, milliseconds: number, budget: Budget): Zone {
  if (['UTC', 'Local'].includes(timeZone) || !/^[A-Z][\w/+-]{0,60}$/.test(timeZone)) return utc;
  budget.spend(stepsPerZone);
  const nameIn = (locale: string, timeZoneName: 'short' | 'longOffset'): string =>
    new Intl.DateTimeFormat(locale, { timeZone, timeZoneName })
      .formatToParts(milliseconds)
      .find(({ type }) => type === 'timeZoneName')?.value ?? '';
  try {
    const offset = parseOffset(nameIn('en-US', 'longOffset').slice('GMT'.length));
    // Each locale knows the abbreviations of its own region only.
    const names = ['en-US', 'en-GB', 'en-IN', 'en-AU'].values().map((one) => nameIn(one, 'short'));
    return { offset, name: names.find((name) => /^[A-Z]+$/.test(name)) ?? '' };
  } catch {
    return utc;
  }
}

/** Reads `Z`, `+05`, `-0530` and `+05:30:00`. */
export function parseOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d/g) ?? []).map(Number);
  return (hours * 3600 + minutes * 60 + seconds) * (text.startsWith('-') ? -1 : 1);
}
