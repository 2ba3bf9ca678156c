import { eventCases } from './events.ts';
import { placementCases } from './placements.ts';
import { sourceCases } from './sources.ts';
import { Stage } from './stage.ts';

export const cases = { ...eventCases, ...sourceCases, ...placementCases };

const seeds = { alone: 1, withMember: 3 };

/** Returns what the case finds amiss. */
export async function runCase(name: string, trace: string[]): Promise<string[]> {
  const stage = new Stage(name in placementCases ? seeds.withMember : seeds.alone, trace);
  await stage.pass(10);
  await cases[name]?.(stage);
  return stage.world.violations;
}
