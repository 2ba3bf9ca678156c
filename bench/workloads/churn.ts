import { setTimeout } from 'node:timers/promises';
import type { Stack } from '../../src/local/stack.ts';
import { Namespace, Secret } from '../../src/shared/kinds.ts';
import type { Operator } from '../contenders/contender.ts';
import { create, deleteAll, Fleet, unique } from '../fleet.ts';
import { metered } from '../meters/meter.ts';
import { total } from '../meters/tally.ts';
import { range } from '../sample.ts';

const everyMs = 100;

/** The invocations of both functions, heartbeats included, while Secrets are made that nothing reads. */
export async function churn(stack: Stack, operator: Operator, changes: number): Promise<number> {
  using fleet = await Fleet.synced(stack, operator, { objects: 10, sources: 10 });
  const [cluster, namespace] = [fleet.firstCluster, `churn-${unique()}`];
  await create(cluster, Namespace, { name: namespace });
  const change = async (index: number): Promise<void> => {
    await setTimeout(index * everyMs);
    await create(
      cluster,
      Secret,
      { namespace, name: `other-${index}` },
      { data: { value: 'dg==' } },
    );
  };
  const [, usage] = await metered(stack, async () => {
    await Promise.all(range(changes).map(change));
    await operator.idle();
  });
  await deleteAll(cluster, Secret, namespace);
  await fleet.remove(operator);
  return total(usage.aws, /^sqs:ReceiveMessage$/);
}
