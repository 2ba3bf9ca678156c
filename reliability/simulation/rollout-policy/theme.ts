import type { Chance } from '../chance.ts';
import type { Action, SecretSpec, Theme } from '../steps.ts';

const names = ['s1', 's2', 's3'] as const;

/** Rotations and deletions under a delay, holds and a cap. No spec changes, so only they move a target. */
export function policyTheme(chance: Chance, value: () => string): Theme {
  const key = (): string => chance.pick(['k1', 'k1', 'k2']);
  const put = (name = key()): Action => ({ do: 'put key', key: name, value: value() });
  const keysOf = {
    s1: ['k1'],
    s2: [key()],
    s3: chance.pick([['k1'], ['k1', 'k2']]),
  };
  const secret = (name = chance.pick(names)): Action => {
    const spec: SecretSpec = { keys: keysOf[name], target: name, deletionPolicy: 'Delete' };
    return { do: 'set ExternalSecret', name, spec };
  };
  const order = (verb: 'hold' | 'unhold' | 'push') => (): Action => ({
    do: verb,
    key: key(),
    wakes: chance.fraction() < 0.8,
  });
  const losesLedger = chance.fraction() < 0.2;
  const startsUnread = chance.fraction() < 0.25;
  const remove = (): Action => ({ do: 'delete key', key: key() });
  return {
    likely: chance.pick(['change events are lost', 'ledger loses answers', 'ledger answers late']),
    fault: losesLedger ? { do: 'cause', incident: 'ledger is lost', seconds: 0 } : undefined,
    mostBursts: 6,
    pausesMs: startsUnread ? [5000, 130_000] : [500, 5000, 25_000, 45_000, 110_000],
    start: () => [
      { do: 'set policy', delay: chance.pick([0, 120, 120]), cap: 1 },
      ...[put('k1'), put('k2'), ...(startsUnread ? [] : [secret('s1'), secret('s2')])],
    ],
    next: () =>
      chance.pick<() => Action>([
        put,
        put,
        put,
        put,
        secret,
        () => secret('s3'),
        // So that some deletion waits at the cap when the ledger goes.
        ...Array.from({ length: losesLedger ? 8 : 1 }, () => remove),
        () => ({ do: 'delete', kind: 'ExternalSecret', name: chance.pick(names) }),
        () => ({ do: chance.pick(['delete', 'edit']), kind: 'Secret', name: chance.pick(names) }),
        order('hold'),
        order('hold'),
        order('unhold'),
        order('push'),
        () => ({ do: 'allow deletions' }),
      ])(),
  };
}
