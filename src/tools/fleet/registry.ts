// The registry, as far as people's policies let them see it and change it.
import { isDeepStrictEqual } from 'node:util';
import { paginateQuery, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { clustersPartition, registryKey } from '../../hosts/cell/tables/registry-entry.ts';
import { timestamp } from '../../shared/kit/conditions.ts';
import type { Signed } from '../../shared/runtime/suspensions.ts';
import { errorName } from '../../shared/util/errors.ts';
import { registryAttributes } from '../build/cell-description.ts';
import { InputError } from '../generate/errors.ts';
import { Entry, type Cell, attempt, AwsError } from './cell.ts';

/** Every batch of the cluster reads its entry, and a deployment needs room there too. */
const mostOverrideBytes = 200_000;

/** One cluster's bad entry must not hide the others. */
export async function readRegistry(
  cell: Cell,
): Promise<{ entries: Entry[]; invalid: { cluster: string; cause: string }[] }> {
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
    .map((item) => ({ cluster: item.sk?.S ?? '', ...Entry.safeParse(unmarshall(item)) }));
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

export async function sign({ aws }: Cell, reason: string | undefined): Promise<Signed> {
  const asking = new STSClient(aws).send(new GetCallerIdentityCommand());
  const { Arn: by = '' } = await attempt('tell who you are', asking);
  return { by, time: timestamp(Date.now()), reason };
}

/** Changes a cluster's overrides, and `entry` with them. What others have changed meanwhile stays. */
export async function changeOverrides(
  cell: Cell,
  entry: Entry,
  change: (overrides: Overrides) => Partial<Overrides>,
): Promise<void> {
  while (!(await swap(cell, entry, { ...entry.orders, ...change(entry.orders) }))) {
    const now = (await readRegistry(cell)).entries.find(({ name }) => name === entry.name);
    if (!now) throw new InputError(`The cluster ${entry.name} has left the registry.`);
    Object.assign(entry, now);
  }
}

async function swap(cell: Cell, entry: Entry, orders: Overrides): Promise<boolean> {
  const { name, ordersSerial: last } = entry;
  if (isDeepStrictEqual(orders, entry.orders)) return true;
  const size = JSON.stringify(orders).length;
  if (size > mostOverrideBytes && size > JSON.stringify(entry.orders).length) {
    throw new InputError(
      `The holds and suspensions of ${name} would take over ${mostOverrideBytes / 1000} KB. End some.`,
    );
  }
  const ordersSerial = (last ?? 0) + 1;
  const values = { ':orders': orders, ':serial': ordersSerial, ':last': last };
  const update = new UpdateItemCommand({
    TableName: cell.description.registryTable,
    Key: marshall(registryKey(name)),
    UpdateExpression: 'SET orders = :orders, ordersSerial = :serial',
    ConditionExpression:
      last === undefined
        ? 'attribute_exists(pk) AND attribute_not_exists(ordersSerial)'
        : 'ordersSerial = :last',
    ExpressionAttributeValues: marshall(values, { removeUndefinedValues: true }),
    ReturnValues: 'NONE',
  });
  try {
    await cell.dynamo.send(update);
  } catch (error) {
    if (errorName(error) === 'ConditionalCheckFailedException') return false;
    throw new AwsError(`change the registry entry of ${name}`, error);
  }
  Object.assign(entry, { orders, ordersSerial });
  return true;
}
