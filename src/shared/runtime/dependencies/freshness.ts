import type { Freshness } from '../../kit/source.ts';
import type { Clock } from '../../util/system.ts';
import type { Wakeup } from '../reconcile/wakeup.ts';
import { dependencyId, type Dependency } from './records.ts';
import { isSourceTopic } from './topics.ts';

/**
 * Says which readings a reconcile may share with others, and lose no change by it. One that was begun
 * after the reconcile stored its dependency is as good as its own.
 *
 * A reconcile that only sources woke may go further back, for a dependency that it had last time too:
 * any later change has a wake-up of its own on the way. The reading must be newer than that reconcile,
 * or a late wake-up could bring an old value back, and must hold the changes that woke this one.
 */
export function freshnessIn(
  clock: Clock,
  { last, causes, triggers, interrupted }: Wakeup,
): (dependency: Dependency) => Freshness {
  const lastAt = !interrupted && causes.every(isSourceTopic) ? last?.at : undefined;
  const lasting = new Set(last?.dependencies.map(dependencyId));
  const changes = triggers.flatMap((trigger) => (trigger.type === 'wake' && trigger.edge) || []);
  const storedAt = new Map<string, number>();

  return (dependency) => {
    const id = dependencyId(dependency);
    const stored = storedAt.get(id) ?? clock.now();
    storedAt.set(id, stored);
    if (lastAt === undefined || !lasting.has(id)) return { since: stored };

    const own = changes.filter((change) => dependencyId(change) === id);
    const since = Math.min(stored, Math.max(lastAt, ...own.map(({ at }) => at ?? stored)));
    const [version, ...others] = new Set(own.map((change) => change.version));
    const isAnnounced = version !== undefined && others.length === 0;
    return isAnnounced ? { since, announced: { version, since: lastAt } } : { since };
  };
}
