import type { Fleet } from '../../tools/fleet/fleet.ts';
import { objectCalled } from '../../tools/fleet/kinds.ts';
import { reconcileLines } from '../../tools/fleet/logs.ts';
import { fieldsText, withoutRoutine } from '../log-fields.ts';
import { print } from '../print.ts';
import { note, type Options } from './report.ts';
import { span, toned, type Tone } from './table.ts';

const tones = new Map<string, Tone>([
  ['WARN', 'yellow'],
  ['ERROR', 'red'],
]);

/** As JSON, one object a line, so that it can be followed. */
export async function logs(
  fleet: Fleet,
  typed: string | undefined,
  options: Options,
): Promise<undefined> {
  const named = typed === undefined ? undefined : await objectCalled(fleet, typed);
  const follow = options.follow && new AbortController().signal;
  const since = Math.max(0, Math.round(Date.now() - options.since * 1000));
  let count = 0;
  for await (const line of reconcileLines(fleet, { named, since, follow, audit: options.audit })) {
    const { timestamp, level, cluster = '', object = '', message, ...rest } = line;
    const text = [timestamp, level.padEnd(5), cluster, object, message, ...fieldsText(rest)].join(
      ' ',
    );
    count++;
    const json = { timestamp, passId: line.passId, ...withoutRoutine(line) };
    const shown = options.json ? JSON.stringify(json) : toned(text, tones.get(level));
    if (!(await print(`${shown}\n`))) break;
  }
  if (count === 0)
    note(
      `Nothing was logged in the last ${span(options.since)}. To look further back, give --since.`,
    );
}
