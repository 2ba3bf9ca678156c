import type { Chance } from '../chance.ts';
import type { Action, Theme, GeneratingAction } from '../steps.ts';

const verbs = [
  'set generating',
  'force-sync',
  'back up and wipe',
  'delete and apply again',
  'lose',
  'restore',
];
export const isGenerating = (step: { do: string }): step is GeneratingAction =>
  verbs.includes(step.do);

/** Edits, changes of policy, losses and restores in any order. Only `force-sync` may change the value. */
export function generatingTheme(chance: Chance, put: () => Action): Theme {
  const by = chance.pick(['generator', 'template'] as const);
  const set = (isFailing = chance.fraction() < 0.3): Action => {
    const creationPolicy = chance.pick(['Owner', 'Owner', 'Orphan', 'CreateOrMerge'] as const);
    return { do: 'set generating', spec: { by, creationPolicy, isFailing, label: chance.id() } };
  };
  const restore = (): Action => ({
    do: 'restore',
    part: chance.pick(['object', 'object', 'target', 'companion']),
  });
  return {
    likely: 'functions die after a write',
    mostBursts: 6,
    start: () => [put(), set(false)],
    next: () =>
      chance.pick<() => Action>([
        set,
        set,
        () => ({ do: chance.pick(['force-sync', 'delete and apply again']) }),
        () => ({ do: 'lose', part: chance.pick(['target', 'companion']) }),
        () => ({ do: 'back up and wipe' }),
        restore,
        restore,
      ])(),
  };
}
