import { isDeepStrictEqual } from 'node:util';
import { queryAll, type Row, type Table } from './table.ts';
import { clustersPartition, registryKey, registryRow } from './registry-entry.ts';
import { fleetWideOverrides, Overrides } from '../../../extensions/rollout-policy/overrides.ts';

/** Stores a cluster's entry. It keeps its overrides, and a new one gets those of the whole fleet. */
export async function register(registry: Table, name: string, registration: object): Promise<void> {
  // Somebody may change an override between the read and the write.
  for (let isStored = false; !isStored;) {
    const before = await registry.get(registryKey(name));
    const row = registryRow(registration, before ?? (await inherited(registry)));
    const serial = before?.ordersSerial;
    const unchanged =
      typeof serial === 'number'
        ? { attribute: 'ordersSerial', value: serial }
        : { lacks: 'ordersSerial' };
    isStored = await registry.putIf(row, unchanged);
  }
}

async function inherited(registry: Table): Promise<Partial<Row>> {
  const others = await queryAll(registry, clustersPartition);
  const orders = fleetWideOverrides(
    others.flatMap((row) => Overrides.safeParse(row.orders ?? {}).data ?? []),
  );
  // DynamoDB takes no undefined.
  const stored: unknown = JSON.parse(JSON.stringify(orders));
  return isDeepStrictEqual(orders, Overrides.parse({})) ? {} : { orders: stored, ordersSerial: 1 };
}
