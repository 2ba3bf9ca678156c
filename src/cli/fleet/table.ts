import { styleText } from 'node:util';
import { visible } from '../../tools/generate/errors.ts';

export type Tone = 'green' | 'yellow' | 'red' | 'dim';

export type Field = string | number | undefined | { text: string | number; tone: Tone | undefined };

/** Plain unless it goes to a terminal that takes colour. */
export function toned(text: string, tone: Tone | 'bold' | undefined): string {
  return tone ? styleText(tone, visible(text), { stream: process.stdout }) : visible(text);
}

/** As kubectl prints. What is not known is a dash, so that each row has every column. */
export function table<T>(rows: readonly T[], columns: Record<string, (row: T) => Field>): string[] {
  const header = Object.keys(columns).map((text) => ({ text, tone: 'bold' as const }));
  const body = rows.map((row) =>
    Object.values(columns).map((column) => {
      const field = column(row);
      const { text = '', tone } =
        typeof field === 'object' ? field : { text: field, tone: undefined };
      return { text: visible(String(text)) || '-', tone };
    }),
  );
  const lines = [header, ...body];
  const widths = header.map((_, index) =>
    lines.reduce((most, line) => Math.max(most, line[index]?.text.length ?? 0), 0),
  );
  return lines.map((line) =>
    line
      .map(
        ({ text, tone }, index) =>
          toned(text, tone) + ' '.repeat((widths[index] ?? 0) - text.length),
      )
      .join('   ')
      .trimEnd(),
  );
}

/** A table, with no heading if it has no rows. */
export const listing: typeof table = (rows, columns) =>
  rows.length > 0 ? table(rows, columns) : [];

const units = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

/** Such as `90s` or `5m`. */
export function span(seconds: number): string {
  const [unit, size] = units.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(Math.max(0, seconds) / size)}${unit}`;
}

export const age = (time: string | undefined): string | undefined =>
  time && span((Date.now() - Date.parse(time)) / 1000);
