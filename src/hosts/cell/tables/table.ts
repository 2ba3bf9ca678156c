import type { PageRequest } from '../../../shared/runtime/ports.ts';

export interface RowKey {
  pk: string;
  sk: string;
}

export type Row = RowKey & Record<string, unknown>;

/** A row must not exist, must have this value in this attribute, or must lack an attribute. */
export type Expectation =
  | 'absent'
  | { attribute: string; value: string | number }
  | { lacks: string };

export interface RowPage {
  rows: Row[];
  /** Where the next page starts, if there may be one. */
  cursor?: string;
}

/** The little that the runtime asks of DynamoDB. Reads are consistent, except for `due` and a page that may lag. */
export interface Table {
  get(key: RowKey): Promise<Row | undefined>;
  /** Those that exist, in no order. */
  getAll(keys: readonly RowKey[]): Promise<Row[]>;
  query(pk: string, page?: PageRequest): Promise<RowPage>;
  /** In no order, and not atomic. */
  write(puts: readonly Row[], deletes?: readonly RowKey[]): Promise<void>;
  /** Returns whether the expectation held. */
  putIf(row: Row, expectation: Expectation): Promise<boolean>;
  deleteIf(key: RowKey, expectation: Expectation): Promise<boolean>;
  /** The rows of a cluster whose `due` is no later than the given time, earliest first. */
  due(cluster: string, time: number, limit: number): Promise<Row[]>;
  /** The same table, whose calls and their retries end with the signal. */
  until?(signal: AbortSignal): Table;
}

/** The attributes that the table must be created with. */
export const tableShape = {
  partitionKey: 'pk',
  sortKey: 'sk',
  expiry: 'expires',
  dueIndex: { name: 'due', partitionKey: 'cluster', sortKey: 'due' },
} as const;

export async function queryAll(table: Table, pk: string, mayLag?: boolean): Promise<Row[]> {
  const all: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await table.query(pk, { cursor, mayLag });
    all.push(...page.rows);
    cursor = page.cursor;
  } while (cursor !== undefined);
  return all;
}
