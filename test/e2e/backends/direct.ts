import { awsEnvironment } from '../../../src/local/aws/account.ts';
import { tables } from '../../../src/local/aws/resources.ts';
import { Cluster } from '../../../src/shared/kit/cluster.ts';
import { systemClock } from '../../../src/shared/util/system.ts';
import { opener } from '../../support/open-backend.ts';

export const { signal } = new AbortController();
export const fresh = { since: Infinity };

/** Opens backends in the test's own process as a new sandbox would, under the function's role. */
export async function sandboxOf(fleet, clock = systemClock) {
  Object.assign(process.env, awsEnvironment(fleet.stack.front.url, 'reconcile'));
  const { Item } = await fleet.dynamo.get({
    TableName: tables.registryTable,
    Key: { pk: 'cluster', sk: 'east' },
  });
  const open = opener(clock);
  return (provider) => open(provider, { cluster: Cluster.parse(Item), namespace: 'direct' });
}
