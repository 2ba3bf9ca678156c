import type { Clock } from '../../util/system.ts';
import { dependencyId, type Dependency } from './records.ts';
import type { Freshness } from '../../kit/source.ts';
import { isSourceTopic } from './topics.ts';
import type { Standing, Trigger } from '../reconcile/load.ts';

/**
 * Says which readings a pass may share with others, and lose no change by it. One that was begun after
 * the pass stored its edge is as good as its own.
 *
 * A pass that only sources woke may go further back, on an edge that has stood since its last pass:
 * any later change has a wake-up of its own on the way. The reading must be newer than that pass, or
 * a late wake-up could bring an old value back, and must hold the changes that woke this one.
 */
export function freshnessIn(
  clock: Clock,
  { memory, news }: Standing,
  { triggers, interrupted }: { triggers: readonly Trigger[]; interrupted: boolean },
): (dependency: Dependency) => Freshness {
  const lastPass = !interrupted && news.every(isSourceTopic) ? memory?.at : undefined;
  const standing = new Set(memory?.dependencies.map(dependencyId));
  const causes = triggers.flatMap((trigger) => (trigger.type === 'wake' && trigger.edge) || []);
  const storedAt = new Map<string, number>();

  return (dependency) => {
    const id = dependencyId(dependency);
    const stored = storedAt.get(id) ?? clock.now();
    storedAt.set(id, stored);
    if (lastPass === undefined || !standing.has(id)) return { since: stored };

    const own = causes.filter((cause) => dependencyId(cause) === id);
    const since = Math.min(stored, Math.max(lastPass, ...own.map(({ at }) => at ?? stored)));
    const [version, ...others] = new Set(own.map((cause) => cause.version));
    const isAnnounced = version !== undefined && others.length === 0;
    return isAnnounced ? { since, announced: { version, since: lastPass } } : { since };
  };
}
