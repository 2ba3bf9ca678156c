import { code, table } from './markdown.ts';

/** A flag, a chart value or a field of a config. Each text is Markdown. */
export interface Setting {
  name: string;
  type?: string;
  fallback?: string;
  meaning: string;
}

/** Leaves out a column that no setting fills. Throws for a setting that does not say what it means. */
export function settingTable(heading: string, settings: readonly Setting[]): string {
  const unexplained = settings.filter(({ meaning }) => !meaning).map(({ name }) => name);
  if (unexplained.length > 0) throw new Error(`Describe these: ${unexplained.join(', ')}`);
  const columns = [
    [heading, ...settings.map(({ name }) => code(name))],
    ['Type', ...settings.map(({ type = '' }) => type)],
    ['Default', ...settings.map(({ fallback = '' }) => fallback)],
    ['Meaning', ...settings.map(({ meaning }) => meaning)],
  ].filter((column) => column.slice(1).some(Boolean));
  const row = (index: number): string[] => columns.map((column) => column[index] ?? '');
  return table(
    row(0),
    settings.map((_, index) => row(index + 1)),
  );
}
