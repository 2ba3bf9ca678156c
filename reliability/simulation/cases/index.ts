import { eventCases } from './events.ts';
import { sourceCases } from './sources.ts';
import { Stage } from './stage.ts';

export const cases = { ...eventCases, ...sourceCases };

/** Returns what the case finds amiss. */
export async function runCase(name: string, trace: string[]): Promise<string[]> {
  const stage = new Stage(trace);
  await stage.pass(10);
  await cases[name]?.(stage);
  return stage.world.violations;
}
