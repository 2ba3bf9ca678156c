import { dependencyId, type Dependency } from '../../dependencies/records.ts';
import type { Run } from '../../reconcile/run.ts';
import { ensureTimer } from '../timers.ts';
import { roundsOf, roundTimer, secondsUntilDue } from './schedule.ts';

/**
 * Tells the rounds that some of a key's dependencies have changed. It must follow their write: the new
 * stamp is what voids a check that read them too early.
 */
export async function requestChecks(
  { host, key, wakeup }: Run,
  changed: readonly Dependency[],
  dropped: readonly Dependency[],
): Promise<void> {
  const ids = new Set(changed.map(dependencyId));
  const replaced = wakeup.dependencies.filter((each) => ids.has(dependencyId(each)));
  const now = host.clock.now();
  const common = { namespace: key.object.namespace, stamp: host.random.id(), stampedAt: now };
  await host.checks.put(
    [...dropped, ...replaced, ...changed].flatMap(({ topic, variant, check }) =>
      check?.store === undefined ? [] : { ...check, store: check.store, topic, variant, ...common },
    ),
  );
  const running = roundsOf(wakeup.stored);
  const joined = [...roundsOf(changed)].filter(([id]) => !running.has(id));
  await Promise.all(
    joined.map(([, round]) =>
      ensureTimer(host, roundTimer(round, secondsUntilDue(host, round), { beganAt: now })),
    ),
  );
}
