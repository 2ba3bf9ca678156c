// Which of a cluster's readers and workloads count for a version. Nothing here makes a call.
import * as z from 'zod';
import { digest } from '../../../shared/util/digest.ts';
import { longestName, mostNamed, type Progress } from '../coordinator.ts';
import type { Member, Reader, Workload } from './census.ts';

/** How things stood just before a version entered the cluster. It is durable, as it cannot be seen again. */
export const Baseline = z.object({
  revision: z.string(),
  at: z.number(),
  hadReaders: z.boolean(),
  /** The ids of those that were not well. */
  unwell: z.array(z.string()),
  /** The ids of those that count, and were not well at the last look. */
  suspects: z.array(z.string()),
  /** For a deletion: the ids of the workloads that used the key. */
  users: z.array(z.string()).optional(),
});
export type Baseline = z.infer<typeof Baseline>;

export interface Members {
  readers: Reader[];
  workloads: Workload[];
}

export const idOf = ({ title }: Member): string => digest(title).slice(0, 10);

export const wasWell = ({ isAvailable, failure, isUpdated, hasDeadline }: Workload): boolean =>
  isAvailable && failure === undefined && (isUpdated || hasDeadline);

export const isMidRoll = ({ isUpdated, failure, whyFixed, isPaused }: Workload): boolean =>
  !isUpdated && (failure ?? whyFixed) === undefined && !isPaused;

/** What the version before has broken still counts, or any successor of a bad version would pass. */
export function baselineOf(
  { readers, workloads }: Members,
  { revision, at, isWatched }: Pick<Baseline, 'revision' | 'at'> & { isWatched?: boolean },
  last: Baseline | undefined,
): Baseline {
  const [before, suspected] = [new Set(last?.unwell), new Set(last?.suspects)];
  const { unwell = [], suspects = [] } = Object.groupBy(
    [
      ...readers.filter(({ isReady }) => !isReady),
      ...workloads.filter((each) => !wasWell(each)),
    ].map(idOf),
    (id) => (suspected.has(id) || (isWatched && !before.has(id)) ? 'suspects' : 'unwell'),
  );
  const excused = new Set(unwell);
  const hadReaders = readers.some((each) => each.follows && !excused.has(idOf(each)));
  return { revision, at, hadReaders, unwell, suspects };
}

/** Splits them into those that count, and a line for each of the others. */
export function counted<T extends Reader | Workload>(
  all: readonly T[],
  { at, unwell }: Baseline,
): { members: T[]; uncounted: string[] } {
  const excused = new Set(unwell);
  const whyNot = (each: Reader | Workload): string | undefined => {
    const isReader = 'follows' in each;
    if (isReader && !each.follows)
      return 'is suspended, or does not refresh when the source changes';
    if (excused.has(idOf(each))) return `was not ${isReader ? 'Ready' : 'healthy'} before`;
    if (each.createdAt > at) return 'is newer than the version';
    return isReader ? undefined : each.whyFixed;
  };
  const uncounted = all.flatMap((each) => {
    const why = whyNot(each);
    return why ? `${each.title.slice(0, longestName - 60)} ${why}` : [];
  });
  return { members: all.filter((each) => !whyNot(each)), uncounted };
}

export const named = (
  uncounted: readonly string[],
): Pick<Progress, 'uncounted' | 'uncountedTotal'> =>
  uncounted.length > 0
    ? { uncounted: uncounted.toSorted().slice(0, mostNamed), uncountedTotal: uncounted.length }
    : {};
