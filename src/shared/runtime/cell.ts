import { withFields, type System } from '../util/system.ts';
import type { Queues } from '../messages/queues.ts';
import { Ledger } from '../../hosts/cell/tables/ledger.ts';
import type { Table } from '../../hosts/cell/tables/table.ts';
import { Post } from '../../hosts/cell/work-queue.ts';
import type { RegistryEntry } from '../../hosts/cell/tables/registry-entry.ts';
import type { Settings } from './settings.ts';
import { DurableState } from '../../hosts/cell/tables/records.ts';

/** Everything outside the process that both functions use. */
export interface Cell extends System {
  settings: Settings;
  metrics: Metrics;
  ledgerTable: Table;
  registryTable: Table;
  stateTable: Table;
  queues: Queues;
  notifyQueueUrl: string;
}

export interface Metrics {
  pass(controller: string, result: ResultLabel, seconds: number): void;
  heartbeat(cluster: string): void;
  count(
    name:
      | 'dead_letters_total'
      | 'deferrals_total'
      | 'changes_total'
      | 'deletions_stopped_total'
      | 'missed_events_total',
  ): void;
}

export type ResultLabel = 'success' | 'requeue_after' | 'error' | 'terminal_error';

/** The cell as it is for one cluster. Code that is given only a scope cannot reach any other cluster. */
export interface Scope extends System {
  settings: Settings;
  metrics: Metrics;
  cluster: RegistryEntry;
  ledger: Ledger;
  state: DurableState;
  post: Post;
}

export function scopeOf(cell: Cell, cluster: RegistryEntry): Scope {
  const { clock, random, settings, metrics } = cell;
  return {
    clock,
    random,
    settings,
    metrics,
    cluster,
    log: withFields(cell.log, { cluster: cluster.name }),
    ledger: new Ledger(cell.ledgerTable, cluster.name, clock, settings.rowLifetimeSeconds),
    state: new DurableState(cell, cluster.name),
    post: new Post(cell, cluster),
  };
}
