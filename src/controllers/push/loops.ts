// Keeps a push and a pull from waking each other for ever.
import { appliedKeys, TerminalError } from '../../shared/index.ts';
import type { SyncObject } from '../external/kinds/sync.ts';
import { titleOf, type Entry } from './entries.ts';
import type { PushInputs } from './inputs.ts';
import type { PushStatus } from './kinds.ts';

const pullManagers = 'outrigger.dev/external-secret/';

/** Throws if the entry's value came from the very key that it would now replace. */
export async function refuseEcho(entry: Entry, { object, ctx, kinds }: PushInputs): Promise<void> {
  const { live } = entry.source;
  const managers = (live?.metadata.managedFields ?? []).flatMap(({ manager }) =>
    manager.startsWith(pullManagers) ? manager : [],
  );
  const pulled = managers.flatMap((manager) => (live ? appliedKeys(live, manager, 'data') : []));
  const isPulled = pulled.some((key) => object.spec.template ?? entry.sourceKeys.includes(key));
  if (!isPulled) return;
  const pulls = await ctx.list(kinds.ExternalSecret, { namespace: object.metadata.namespace });
  const pull = pulls.find(
    (each) => each.status?.binding?.name === live?.metadata.name && reads(each, entry),
  );
  if (!pull) return;
  const title = titleOf({ location: entry.destination.location, property: entry.property });
  throw new TerminalError(
    'Loop',
    `${title} differs from ${entry.source.title} and is left as it is, as ExternalSecret ${pull.metadata.name} fills that Secret from the same key. If the Secret does not catch up, push to another key.`,
  );
}

function reads({ spec, status }: SyncObject, { destination, property }: Entry): boolean {
  const sources = (status?.sources ?? []).filter(
    ({ location }) => location === destination.location,
  );
  const refs = [
    ...(spec.data ?? []).map((each) => each.remoteRef),
    ...(spec.dataFrom ?? []).flatMap((each) => each.extract ?? []),
  ];
  const topOf = (path = ''): string | undefined => /^[\w-]+(?=\.|$)/.exec(path)?.[0];
  const isElsewhere = (ref: { property?: string }): boolean =>
    [ref.property, property].every(topOf) && topOf(ref.property) !== topOf(property);
  return sources.some(({ key, foundBy }) => {
    const own = refs.filter((ref) => ref.key === key);
    return foundBy !== undefined || own.length === 0 || !own.every(isElsewhere);
  });
}

type Writes = PushStatus['recentWrites'];

/** A loop through other keys or clusters cannot be seen from here, but its pace can. */
const [mostWrites, windowSeconds] = [30, 600];

const secondsLeft = (writes: Writes, now: number): number =>
  writes ? (Date.parse(writes.since) - now) / 1000 + windowSeconds : 0;

export function counted(writes: Writes, now: number): Writes {
  return writes && secondsLeft(writes, now) > 0
    ? { ...writes, count: writes.count + 1 }
    : { count: 1, since: new Date(now).toISOString() };
}

export function refuseHaste(writes: Writes, now: number): void {
  if (!writes || writes.count < mostWrites || secondsLeft(writes, now) <= 0) return;
  throw new TerminalError(
    'Loop',
    `It has pushed ${mostWrites} times within ${windowSeconds / 60} minutes, and now pauses. Look for something that changes its Secret or its keys after each push. An edit of this object ends the pause.`,
  );
}
