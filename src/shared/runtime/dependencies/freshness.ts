import type { Freshness } from '../../kit/source.ts';
import type { Clock } from '../../util/system.ts';
import type { Trigger, Wakeup } from '../reconcile/wakeup.ts';
import { dependencyId, type Dependency } from './records.ts';
import { isSourceTopic } from './topics.ts';

/**
 * Says which readings a reconcile may share with others. One that was begun after the reconcile stored its
 * dependency is as good as its own. An earlier one must be newer than the key's last reconcile, or a late
 * wake-up could bring an old value back, and must hold all that this reconcile was asked to see.
 */
export class Sharing {
  readonly #clock: Clock;
  readonly #wakeup: Wakeup;
  readonly #lasting: Set<string>;
  readonly #storedAt = new Map<string, number>();
  /** When every change that the reconcile acts on had been made. */
  #askedAt = Infinity;

  constructor(clock: Clock, wakeup: Wakeup) {
    this.#clock = clock;
    this.#wakeup = wakeup;
    this.#lasting = new Set(wakeup.stored.map(dependencyId));
  }

  sawObject(version: string): void {
    const { triggers, interrupted } = this.#wakeup;
    if (!interrupted && isNamedBy(triggers, version))
      this.#askedAt = Math.max(...triggers.map(timeOf));
  }

  /** To be asked once the dependency has been announced. */
  freshnessOf(dependency: Dependency): Freshness {
    const { last, causes, triggers } = this.#wakeup;
    const id = dependencyId(dependency);
    const stored = this.#storedAt.get(id) ?? this.#clock.now();
    this.#storedAt.set(id, stored);
    const lastAt = last?.at ?? 0;
    if (!this.#lasting.has(id) || !causes.every(isSourceTopic))
      return { since: Math.min(stored, Math.max(lastAt, this.#askedAt)) };

    // Only sources woke it, and any later change of this one has a wake-up of its own on the way.
    const own = triggers
      .flatMap((trigger) => (trigger.type === 'wake' && trigger.edge) || [])
      .filter((change) => dependencyId(change) === id);
    const since = Math.min(stored, Math.max(lastAt, ...own.map(({ at }) => at ?? stored)));
    const [version, ...others] = new Set(own.map((change) => change.version));
    const isAnnounced = version !== undefined && others.length === 0;
    return isAnnounced ? { since, announced: { version, since: lastAt } } : { since };
  }

  /** Whether a change after a reading that was begun then could have found no dependency in the index. */
  precedesDependency(dependency: Dependency, begun: number): boolean {
    const id = dependencyId(dependency);
    return !this.#lasting.has(id) && begun < (this.#storedAt.get(id) ?? 0);
  }
}

/** An object that is newer than its messages may have been edited after any reading so far. */
export function isNamedBy(triggers: readonly Trigger[], version: string): boolean {
  return triggers.some((each) => each.version === version);
}

function timeOf(trigger: Trigger): number {
  return (
    (trigger.type === 'changed' ? trigger.changedAt : (trigger.edge ?? trigger).at) ?? Infinity
  );
}
