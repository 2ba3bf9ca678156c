import type { Settings } from '../../../shared/runtime/settings.ts';
import type { Clock } from '../../../shared/util/system.ts';
import type { Row, RowKey, Table } from './table.ts';

/** One cluster's part of a table. Every key holds the cluster, so none can write another's. */
export interface Rows {
  table: Table;
  clock: Clock;
  cluster: string | undefined;
  pk: (type: string, ...rest: (string | number)[]) => string;
  /** The row for a record. One of the ledger expires unless it is written again. */
  row: (key: RowKey, record: object) => Row;
}

export interface Tables {
  ledgerTable: Table;
  stateTable: Table;
  clock: Clock;
  settings: Pick<Settings, 'rowLifetimeSeconds' | 'dependencyLifetimeSeconds'>;
}

export function rowsOf(
  table: Table,
  clock: Clock,
  cluster?: string,
  lifetimeSeconds?: number,
): Rows {
  return {
    table,
    clock,
    cluster,
    pk: (type, ...rest) => [type, ...(cluster === undefined ? [] : [cluster]), ...rest].join('#'),
    row(key, record) {
      const expires = lifetimeSeconds && Math.ceil(clock.now() / 1000 + lifetimeSeconds);
      return { ...record, ...key, v: 1, expires };
    },
  };
}

/** For the dependency index and the checks, which are not written again while nothing changes. */
export function indexRows({ ledgerTable, clock, settings }: Tables, cluster: string): Rows {
  return rowsOf(ledgerTable, clock, cluster, settings.dependencyLifetimeSeconds);
}

/** Of the row that says when a source's last change event came. */
export const lastEventKey = (topic: string): RowKey => ({ pk: `event#${topic}`, sk: 'last' });

/** With no cluster, the rows that all share. */
export function ledgerRows({ ledgerTable, clock, settings }: Tables, cluster?: string): Rows {
  return rowsOf(ledgerTable, clock, cluster, settings.rowLifetimeSeconds);
}
