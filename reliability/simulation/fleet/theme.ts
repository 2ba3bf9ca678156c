import type { Chance } from '../chance.ts';
import type { Action, Theme } from '../steps.ts';

const children = ['one', 'two', 'each'] as const;

/** A hub's object whose children are in a second cluster, where people meddle too. */
export function fleetTheme(chance: Chance): Theme {
  const input = (name: string = chance.pick(['i1', 'i2'])): Action => ({
    do: 'set input',
    name,
    value: chance.id(),
  });
  const spread = (): Action => ({
    do: 'set Spread',
    name: 'r',
    spec: { input: chance.pick(['i1', 'i1', 'i2']), children: chance.someOf(children) },
  });
  const namespace = (): string => chance.pick(['n1', 'n2']);
  const choose = (): Action => ({
    do: 'choose',
    namespace: namespace(),
    isChosen: chance.fraction() < 0.6,
  });
  const meddle = (): Action => {
    const child = chance.pick(children);
    return {
      do: chance.pick(['delete', 'delete', 'edit', 'replace with a foreign']),
      kind: 'ConfigMap',
      name: `r-${child}`,
      inMember: child === 'each' ? namespace() : 'home',
    };
  };
  return {
    likely: chance.pick([
      'functions die after a write',
      'the member is down',
      'the hub is down',
      'kube acts late',
    ]),
    mostBursts: 4,
    start: () => [input('i1'), input('i2'), choose(), spread()],
    next: () =>
      chance.pick<() => Action>([
        input,
        ...[spread, spread, spread, choose, choose, meddle, meddle],
        // None ends just as the twin is checked.
        () => ({ do: 'limit Spread', name: 'r', seconds: chance.pick([7, 22, 97]) }),
        () => ({ do: 'delete', kind: 'Spread', name: 'r' }),
      ])(),
  };
}
