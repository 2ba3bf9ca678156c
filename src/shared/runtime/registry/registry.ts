import * as z from 'zod';
import type { Log } from '../../host/host.ts';
import { queryAll, type Row, type Table } from '../ledger/table.ts';
import { clustersPartition, RegistryEntry } from './entry.ts';

/** Reads the registry. No entry is cached, so a revoked grant holds from the next batch on. */
export class Registry {
  readonly #table: Table;
  readonly #log: Log;
  readonly #namesByQueue = new Map<string, string>();

  constructor(table: Table, log: Log) {
    this.#table = table;
    this.#log = log;
  }

  async all(): Promise<RegistryEntry[]> {
    const rows = await queryAll(this.#table, clustersPartition);
    return rows.flatMap((row) => this.#parse(row) ?? []);
  }

  async ofQueue(arn: string): Promise<RegistryEntry | undefined> {
    const name = this.#namesByQueue.get(arn);
    const known = name === undefined ? undefined : await this.#named(name);
    if (known?.queue.arn === arn) return known;
    const found = (await this.all()).find(({ queue }) => queue.arn === arn);
    if (found) this.#namesByQueue.set(arn, found.name);
    return found;
  }

  async #named(name: string): Promise<RegistryEntry | undefined> {
    const row = await this.#table.get({ pk: clustersPartition, sk: name });
    return row && this.#parse(row);
  }

  /** One cluster's bad entry must not stop the others. */
  #parse(row: Row): RegistryEntry | undefined {
    const { data, error } = RegistryEntry.safeParse(row);
    if (error) {
      this.#log.error('Invalid registry entry', { cluster: row.sk, cause: z.prettifyError(error) });
    }
    return data;
  }
}
