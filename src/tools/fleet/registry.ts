// The registry, as far as people's policies let them see it.
import { paginateQuery } from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import type * as z from 'zod';
import { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { clustersPartition, RegistryEntry } from '../../hosts/cell/tables/registry-entry.ts';
import { registryAttributes } from '../build/cell-description.ts';
import { attempt, type Cell } from './cell.ts';

const StoredEntry = RegistryEntry.omit({ digestKey: true }).extend({
  orders: Overrides.prefault({}),
});
export type StoredEntry = z.infer<typeof StoredEntry>;

/** One cluster's bad entry must not hide the others. */
export async function readRegistry(
  cell: Cell,
): Promise<{ entries: StoredEntry[]; invalid: { cluster: string; cause: string }[] }> {
  const names = registryAttributes.readable.map((name) => [`#${name}`, name] as const);
  const pages = paginateQuery(
    { client: cell.dynamo },
    {
      TableName: cell.description.registryTable,
      ConsistentRead: true,
      Select: 'SPECIFIC_ATTRIBUTES',
      ProjectionExpression: names.map(([alias]) => alias).join(', '),
      KeyConditionExpression: '#pk = :pk',
      ExpressionAttributeNames: Object.fromEntries(names),
      ExpressionAttributeValues: marshall({ ':pk': clustersPartition }),
    },
  );
  const rows = (await attempt('read the registry', Array.fromAsync(pages)))
    .flatMap(({ Items = [] }) => Items)
    .map((item) => ({ cluster: item.sk?.S ?? '', ...StoredEntry.safeParse(unmarshall(item)) }));
  return {
    entries: rows.flatMap(({ data }) => data ?? []),
    invalid: rows.flatMap(({ cluster, error }) =>
      error
        ? {
            cluster,
            cause: `Its registry entry is invalid at ${error.issues[0]?.path.join('.') ?? ''}. Undo the edit that did that, or remove the cluster from the cell, deploy, and add it again.`,
          }
        : [],
    ),
  };
}
