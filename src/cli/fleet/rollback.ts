import type { Fleet } from '../../tools/fleet/fleet.ts';
import { readersIn, type Reader } from '../../tools/fleet/readers.ts';
import { placeHold } from '../../tools/fleet/rollout/holds.ts';
import {
  isRolledBack,
  planRollback,
  traceOfRollback,
  type Rollback,
} from '../../tools/fleet/rollout/rollback.ts';
import { readersOfSource, sourceName, unread } from '../../tools/fleet/rollout/sources.ts';
import type { Trace } from '../../tools/fleet/trace.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { askingOf, note, type Options, type Report } from './report.ts';
import { fixedText, waitFor } from './wait.ts';

export async function rollback(fleet: Fleet, source: string, options: Options): Promise<Report> {
  const name = sourceName(source, options.backend);
  const pick = (all: Reader[]): Reader[] => readersOfSource(all, name);
  const everyone = await readersIn(fleet);
  const readers = pick(everyone);
  if (readers.length === 0) {
    throw fleet.missing.length === 0
      ? unread(everyone, name)
      : new InputError(
          `No cluster that answered reads ${name.source}, so none can ask the store for a version. A hold needs no reader.`,
        );
  }
  const plan = await planRollback(askingOf(fleet, options), readers, options.to);
  const trace = (all: readonly Reader[]): Trace[] => traceOfRollback(plan, all);
  const isDone = (each: Trace): boolean => isRolledBack(plan, each);
  if (options.dryRun) return dryRun(fleet, plan, trace(readers), isDone);

  for (const each of plan) note(`Rolling ${planText(each)}.`);
  const holds = await placeHold(fleet, { name, readers, plan }, await fleet.sign());
  const versions = new Set(plan.map(({ to }) => to.version));
  // A reconcile that was under way may have moved a reader that had the version.
  const report = await waitFor(fleet, pick(await readersIn(fleet)), {
    ...{ pick, trace, isDone, isShown: () => true, seconds: options.timeout },
    goal: `version ${[...versions].join(' or ')}`,
  });
  return { ...report, json: { ...report.json, rollbacks: plan, holds } };
}

const planText = ({ location, track, rejected, to }: Rollback): string =>
  `${location}${track ? `@${track}` : ''} back from version ${rejected.version} to ${to.version}`;

function dryRun(
  { entries }: Fleet,
  plan: Rollback[],
  readers: Trace[],
  isDone: (each: Trace) => boolean,
): Report {
  const clusters = entries.map(({ name }) => name).join(', ');
  const readerText = (each: Trace): string => {
    const { cluster, kind, namespace = '', name, version = 'none', state } = each;
    if (state === 'Fixed') return fixedText(each);
    const when = state === 'Suspended' ? ', once it is resumed' : '';
    return `${cluster}: ${kind} ${namespace}/${name} would move from ${version}${when}.`;
  };
  const lines = [
    ...plan.map((each) => `Would roll ${planText(each)}, and hold it in ${clusters}.`),
    ...readers.filter((each) => !isDone(each)).map(readerText),
  ];
  return { json: { readers, rollbacks: plan, holds: [] }, lines: lines.map(visible) };
}
