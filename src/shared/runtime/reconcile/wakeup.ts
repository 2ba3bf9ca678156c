import type { AnyController } from '../../kit/controller.ts';
import type { Changed, Wake } from '../../messages/cluster-message.ts';
import { covers, type KeyWithHub } from '../../messages/key.ts';
import type {
  Dependency,
  ReconcileKey,
  ReconcileState,
  RecordedDependency,
  Timer,
} from '../dependencies/records.ts';
import { isObjectTopic } from '../dependencies/topics.ts';
import type { Host } from '../ports.ts';

export type Trigger = Changed | Wake;

/** The messages that ask one controller to reconcile one object. */
export interface ReconcileRequest {
  controller: AnyController;
  object: KeyWithHub;
  triggers: readonly Trigger[];
  /** An earlier attempt at these was cut off, at a point that nobody knows. */
  interrupted: boolean;
}

/** Why a key is reconciled now, and what its last reconcile left. */
export interface Wakeup extends Pick<ReconcileRequest, 'triggers' | 'interrupted'> {
  /** When the loading began. */
  startedAt: number;
  /** What in the triggers the key has not acted on yet. */
  causes: string[];
  /** When the earliest of those changes was made. Infinity if none is a change. */
  changedAt: number;
  last?: ReconcileState;
  /** Those of the last reconcile, and any that woke the key but that a crash kept out of `last`. */
  dependencies: Dependency[];
  timers: Timer[];
  dueTimers: Timer[];
}

export const noWakeup: Wakeup = {
  startedAt: 0,
  triggers: [],
  interrupted: false,
  causes: [],
  changedAt: Infinity,
  dependencies: [],
  timers: [],
  dueTimers: [],
};

/**
 * Compares the triggers with what the key has acted on. No other worker has the key, and any earlier
 * reconcile has been recorded, so this recognises the echo of the key's own writes.
 */
export async function loadWakeup(
  { dependencies, clock }: Host,
  key: ReconcileKey,
  triggers: readonly Trigger[],
  interrupted: boolean,
): Promise<Wakeup> {
  const startedAt = clock.now();
  const wakes = triggers.filter((trigger) => trigger.type === 'wake');
  const [{ state: last, timers }, named] = await Promise.all([
    dependencies.load(key),
    Promise.all(wakes.map(async ({ edge }) => edge && dependencies.get(key, edge))),
  ]);
  // Any wake-up of its name rings a timer that is due, or setting it anew could put it off for ever.
  const rings = (timer: Timer, wake: Wake): boolean =>
    wake.timer?.name === timer.name && (wake.timer.at === timer.at || timer.at <= clock.now());

  const causeIn = (trigger: Trigger): string | undefined => {
    if (trigger.type === 'changed') {
      return last?.seen.some((seen) => covers(seen, trigger.version)) ? undefined : 'object';
    }
    if (trigger.timer) {
      return timers.some((timer) => rings(timer, trigger))
        ? `timer/${trigger.timer.name}`
        : undefined;
    }
    if (!trigger.edge) return trigger.request ? 'request' : 'resync';
    return isHandled(trigger.edge, named[wakes.indexOf(trigger)]) ? undefined : trigger.edge.topic;
  };

  return {
    startedAt,
    triggers,
    interrupted,
    last,
    timers,
    dueTimers: timers.filter(
      (timer) => timer.at <= clock.now() || wakes.some((wake) => rings(timer, wake)),
    ),
    dependencies: [...(last?.dependencies ?? []), ...named.flatMap((each) => each ?? [])],
    causes: [...new Set(triggers.flatMap((trigger) => causeIn(trigger) ?? []))],
    changedAt: Math.min(...triggers.filter(causeIn).map(timeOf)),
  };
}

function isHandled(
  { topic, version }: NonNullable<Wake['edge']>,
  recorded: RecordedDependency | undefined,
): boolean {
  if (version === undefined || !recorded) return false;
  // Only the versions of objects have an order.
  return isObjectTopic(topic) ? covers(recorded.version, version) : recorded.version === version;
}

function timeOf(trigger: Trigger): number {
  if (trigger.type === 'changed') return trigger.changedAt ?? Infinity;
  return trigger.edge?.changedAt ?? trigger.edge?.at ?? Infinity;
}
