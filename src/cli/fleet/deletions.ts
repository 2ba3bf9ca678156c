import {
  allowDeletions,
  waitingDeletions,
  type Waiting,
} from '../../tools/fleet/rollout/deletions.ts';
import { isStopped } from '../../tools/fleet/status.ts';
import { InputError } from '../../tools/generate/errors.ts';
import { placeColumns } from './get.ts';
import type { OrderOptions } from './holds.ts';
import { counted, note, withFleet, type Options } from './report.ts';
import { age, table } from './table.ts';

const linesOf = (waiting: Waiting[]): string[] =>
  waiting.length === 0
    ? []
    : table(waiting, {
        ...placeColumns,
        TARGET: ({ target, namespaces }) =>
          target ?? (namespaces && `in ${counted(namespaces.length, 'namespace')}`),
        SINCE: ({ since }) => age(since),
        SOURCES: ({ sources }) => sources.join(','),
      });

export function list(options: Options): Promise<void> {
  return withFleet(options, async (fleet) => {
    const [waiting, stopped] = await Promise.all([
      waitingDeletions(fleet),
      fleet.each(async (entry) => ((await isStopped(fleet, entry)) ? [entry.name] : [])),
    ]);
    for (const name of stopped)
      note(`Deletions have stopped in ${name}, until: outrigger deletions allow --cluster ${name}`);
    if (waiting.length === 0) note('No deletion waits.');
    return {
      json: { stopped, waiting },
      lines: linesOf(waiting),
      isWell: stopped.length + waiting.length === 0,
    };
  });
}

export function allow(options: OrderOptions & { all?: true }): Promise<void> {
  return withFleet(options, async (fleet) => {
    if (fleet.isAimed === Boolean(options.all))
      throw new InputError('Give either --cluster, or --all for every cluster.');
    const allowed = await allowDeletions(fleet, await fleet.cell.registry.sign(options.reason));
    note(`Allowed ${counted(allowed.length, 'deletion')}. The count starts anew.`);
    return { json: { allowed }, lines: linesOf(allowed) };
  });
}
