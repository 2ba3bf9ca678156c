// Puts the last run's figures into docs/reference/performance.md, its chart, and what `outrigger cost` counts with.
import { readFile, writeFile } from 'node:fs/promises';
import { formatted } from '../scripts/formatted.ts';
import { chartOf } from './report/chart.ts';
import { rounded } from './report/figures.ts';
import { tablesOf } from './report/tables.ts';
import { resultsFile, type Results } from './results.ts';

const page = 'docs/reference/performance.md';

async function writeFormatted(filepath: string, text: string): Promise<void> {
  await writeFile(filepath, await formatted(filepath, text));
}

const results = JSON.parse(await readFile(resultsFile, 'utf8')) as Results;
if (!results.events || !results.firstSync.peerTuned) {
  throw new Error('The last run was quick, or had no peer.');
}

const tables = tablesOf(results);
await writeFormatted(
  page,
  (await readFile(page, 'utf8')).replace(
    /<!-- (\w+) -->.*?<!-- end -->/gs,
    (_, name: string) => `<!-- ${name} -->\n\n${tables[name] ?? ''}\n\n<!-- end -->`,
  ),
);
await writeFile('docs/reference/performance.svg', chartOf(results));

const units = JSON.stringify(results.events, (_, value: unknown) =>
  typeof value === 'number' ? rounded(value) : value,
);
await writeFormatted(
  'src/tools/cost/measured.ts',
  `// Written by \`npm run bench:publish\`.
  import type { EventName, Units } from './units.ts';

  export const measured: Record<EventName, Units> = ${units};`,
);
