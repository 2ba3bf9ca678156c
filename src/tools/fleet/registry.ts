import { isDeepStrictEqual } from 'node:util';
import { paginateQuery, UpdateItemCommand, type DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import * as z from 'zod';
import { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import {
  clustersPartition,
  RegistryEntry,
  registryKey,
} from '../../hosts/cell/tables/registry-entry.ts';
import { timestamp } from '../../shared/kit/conditions.ts';
import type { Signed } from '../../shared/runtime/suspensions.ts';
import { errorName } from '../../shared/util/errors.ts';
import { registryAttributes } from '../build/cell-description.ts';
import { InputError } from '../generate/errors.ts';
import { attempt, AwsError, type ClientOptions } from './aws.ts';

const Entry = RegistryEntry.omit({ digestKey: true }).extend({ orders: Overrides.prefault({}) });
export type Entry = z.infer<typeof Entry>;

/** Every batch of the cluster reads its entry, and a deployment needs room there too. */
const mostOrderBytes = 200_000;

/** The registry, as far as people's policies let them see it and change it. */
export class Registry {
  readonly #dynamo: DynamoDBClient;
  readonly #table: string;
  readonly #aws: ClientOptions;

  constructor(dynamo: DynamoDBClient, table: string, aws: ClientOptions) {
    this.#dynamo = dynamo;
    this.#table = table;
    this.#aws = aws;
  }

  /** One cluster's bad entry must not hide the others. */
  async read(): Promise<{ entries: Entry[]; invalid: { cluster: string; cause: string }[] }> {
    const names = registryAttributes.readable.map((name) => [`#${name}`, name] as const);
    const pages = paginateQuery(
      { client: this.#dynamo },
      {
        TableName: this.#table,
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

  async sign(reason: string | undefined): Promise<Signed> {
    const asking = new STSClient(this.#aws).send(new GetCallerIdentityCommand());
    const { Arn: by = '' } = await attempt('tell who you are', asking);
    return { by, time: timestamp(Date.now()), reason };
  }

  /** Changes a cluster's orders, and `entry` with them. What others have changed meanwhile stays. */
  async order(entry: Entry, change: (orders: Overrides) => Partial<Overrides>): Promise<void> {
    while (!(await this.#swap(entry, { ...entry.orders, ...change(entry.orders) }))) {
      const now = (await this.read()).entries.find(({ name }) => name === entry.name);
      if (!now) throw new InputError(`The cluster ${entry.name} has left the registry.`);
      Object.assign(entry, now);
    }
  }

  async #swap(entry: Entry, orders: Overrides): Promise<boolean> {
    const { name, ordersSerial: last } = entry;
    if (isDeepStrictEqual(orders, entry.orders)) return true;
    const size = JSON.stringify(orders).length;
    if (size > mostOrderBytes && size > JSON.stringify(entry.orders).length) {
      throw new InputError(
        `The holds and suspensions of ${name} would take over ${mostOrderBytes / 1000} KB. End some.`,
      );
    }
    const ordersSerial = (last ?? 0) + 1;
    const values = { ':orders': orders, ':serial': ordersSerial, ':last': last };
    const update = new UpdateItemCommand({
      TableName: this.#table,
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
      await this.#dynamo.send(update);
    } catch (error) {
      if (errorName(error) === 'ConditionalCheckFailedException') return false;
      throw new AwsError(`change the registry entry of ${name}`, error);
    }
    Object.assign(entry, { orders, ordersSerial });
    return true;
  }
}
