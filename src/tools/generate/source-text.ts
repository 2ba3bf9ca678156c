import { visible } from './errors.ts';

// Puts text from elsewhere into TypeScript source, where it must stay text.

export function quoted(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'");
  return `'${visible(escaped)}'`;
}

export function propertyName(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : quoted(name);
}

/** `dns-names` gives `DnsNames`. Only ASCII letters and digits are kept. */
export function pascalCase(text: string): string {
  return text
    .split(/[^A-Za-z0-9]+/)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');
}

/** The lines of a doc comment: none if there is no text. */
export function docComment(text = ''): string[] {
  const lines = text
    .trim()
    .replaceAll('*/', '*\\/')
    // Compilers and bundlers obey tags.
    .replace(/(?<!\w)@/g, '\\@')
    .replaceAll('\t', '  ')
    .split(/\r?\n/)
    .map((line) => visible(line.trimEnd()));
  if (lines.length > 1) return ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'];
  return lines.filter(Boolean).map((line) => `/** ${line} */`);
}

/** Sorts the same in every locale. */
export function sortedBy<T>(items: Iterable<T>, key: (item: T) => string): T[] {
  return [...items].sort((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
}
