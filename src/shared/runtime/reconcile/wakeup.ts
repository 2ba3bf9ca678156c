import type { AnyController } from '../../kit/controller.ts';
import type { Changed, Wake } from '../../messages/cluster-message.ts';
import { covers, type KeyWithHub } from '../../messages/key.ts';
import type { Batch } from '../batch.ts';
import {
  dependencyId,
  keyId,
  type Dependency,
  type ReconcileKey,
  type ReconcileState,
  type SeenDependency,
  type Timer,
} from '../dependencies/records.ts';
import { isObjectTopic } from '../dependencies/topics.ts';
import { rings } from '../scheduling/timers.ts';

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
  /** Those of the last reconcile. */
  dependencies: Dependency[];
  /** What woke the key and is not among them. A crash may have left it in the index. */
  strays: Dependency[];
  /** Those that the index is known to hold as the last reconcile left them: all or none. */
  stored: SeenDependency[];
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
  strays: [],
  stored: [],
  timers: [],
  dueTimers: [],
};

/**
 * Compares the triggers with what the key has acted on. No other worker has the key, and any earlier
 * reconcile has been recorded, so this recognises the echo of the key's own writes.
 */
export async function loadWakeup(
  batch: Pick<Batch, 'host' | 'preloaded'>,
  key: ReconcileKey,
  triggers: readonly Trigger[],
  interrupted: boolean,
): Promise<Wakeup> {
  const { clock } = batch.host;
  const startedAt = clock.now();
  const wakes = triggers.filter((trigger) => trigger.type === 'wake');
  const { last, timers } = await load(batch, key, interrupted || wakes.some(({ timer }) => timer));
  const seen = new Map(last?.dependencies.map((each) => [dependencyId(each), each]));

  const causeIn = (trigger: Trigger): string | undefined => {
    if (trigger.type === 'changed') {
      return last?.seen.some((each) => covers(each, trigger.version)) ? undefined : 'object';
    }
    if (trigger.timer) {
      return timers.some((timer) => rings(timer, trigger, clock.now()))
        ? `timer/${trigger.timer.name}`
        : undefined;
    }
    const { edge } = trigger;
    if (!edge) return trigger.request ? 'request' : 'resync';
    return isHandled(edge, seen.get(dependencyId(edge))) ? undefined : edge.topic;
  };

  const causes = [...new Set(triggers.flatMap((trigger) => causeIn(trigger) ?? []))];
  const strays = wakes.flatMap(({ edge }) =>
    edge && !seen.has(dependencyId(edge)) ? { topic: edge.topic, variant: edge.variant } : [],
  );
  const wakeup = { startedAt, triggers, interrupted, last, timers, causes };
  return {
    ...wakeup,
    dueTimers: timers.filter(
      (timer) => timer.at <= clock.now() || wakes.some((wake) => rings(timer, wake, clock.now())),
    ),
    dependencies: [...seen.values()],
    strays,
    stored: isIndexInDoubt(wakeup) ? [] : [...seen.values()],
    changedAt: Math.min(...triggers.filter(causeIn).map(timeOf)),
  };
}

/** Most keys have no timer, and are spared the look. */
async function load(
  { host, preloaded }: Pick<Batch, 'host' | 'preloaded'>,
  key: ReconcileKey,
  needsTimers: boolean,
): Promise<Pick<Wakeup, 'last' | 'timers'>> {
  const [last, timers] = await Promise.all([
    preloaded?.get(keyId(key)) ?? host.dependencies.load(key),
    needsTimers ? host.timers.of(key) : undefined,
  ]);
  return { last, timers: timers ?? (last?.hasTimers ? await host.timers.of(key) : []) };
}

/** A record is not atomic. Part of one may have been lost, or may land late. A resync repairs whatever else. */
export function isIndexInDoubt({
  interrupted,
  timers,
  causes,
}: Pick<Wakeup, 'interrupted' | 'timers' | 'causes'>): boolean {
  return interrupted || timers.some(({ name }) => name === 'settle') || causes.includes('resync');
}

export function isHandled(
  { topic, version, at = Infinity }: NonNullable<Wake['edge']>,
  seen: SeenDependency | undefined,
): boolean {
  if (!seen) return false;
  // Only the versions of objects have an order. A source's wake-up is superseded by any later reading.
  if (isObjectTopic(topic)) return version !== undefined && covers(seen.version, version);
  return seen.version === version || (seen.readAt ?? 0) > at;
}

function timeOf(trigger: Trigger): number {
  if (trigger.type === 'changed') return trigger.changedAt ?? Infinity;
  return trigger.edge?.changedAt ?? trigger.edge?.at ?? Infinity;
}
