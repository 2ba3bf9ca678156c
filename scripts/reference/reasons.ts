// The reference of the reasons in conditions and Events, held to those that the source gives.
import { code, table } from './markdown.ts';
import { reasonsInSource } from './reasons/source.ts';
import { areas, intro, neverShown, type Area } from './reasons/texts.ts';

/** Markdown by path from the repository's root. Throws unless the texts and the source agree. */
export function reasonPages(inSource: Set<string> = reasonsInSource()): Record<string, string> {
  const described = new Set([
    ...areas.flatMap(({ reasons }) => Object.keys(reasons)),
    ...neverShown,
  ]);
  const faults = [
    ...[...inSource.difference(described)].map((reason) => `The reason ${reason} has no text.`),
    ...[...described.difference(inSource)].map((reason) => `No source gives the reason ${reason}.`),
  ];
  if (faults.length > 0)
    throw new Error([...faults, 'Update scripts/reference/reasons/texts.ts.'].join('\n'));
  return { 'docs/reference/reasons.md': `${[intro, ...areas.map(sectionOf)].join('\n\n')}\n` };
}

function sectionOf({ title, about, reasons }: Area): string {
  const rows = Object.entries(reasons)
    .toSorted(([a], [b]) => a.localeCompare(b, 'en'))
    .map(([reason, cells]) => [code(reason), ...cells]);
  const header = ['Reason', 'State', 'What it means', 'What to do'];
  return [`## ${title}`, about, table(header, rows)].join('\n\n');
}
