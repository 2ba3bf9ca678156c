import type { Difference } from './difference.ts';
import type { Plan } from './planner.ts';

const signs = { added: '+', changed: '~', removed: '-' } as const;

/** Such as `+ user`. */
export const keyLines = (difference: Difference): string[] =>
  (['added', 'changed', 'removed'] as const).flatMap((list) =>
    difference[list].map((key) => `${signs[list]} ${key}`),
  );

export function planLines(plans: readonly Plan[]): string[] {
  const compared = plans.filter((plan) => 'target' in plan);
  const changing = compared.filter(({ verdict }) => verdict !== 'unchanged');
  const counts = [
    `${changing.length} would change`,
    `${compared.length - changing.length} would not`,
    ...(plans.length > compared.length ? [`${plans.length - compared.length} cannot be told`] : []),
  ];
  return [
    ...changing.flatMap((plan) => [
      `${plan.target} would be ${plan.verdict}`,
      ...keyLines(plan).map((line) => `  ${line}`),
    ]),
    `Of ${plans.length} ${plans.length === 1 ? 'target' : 'targets'}, ${counts.join(', ')}.`,
  ];
}
