import * as z from 'zod';
import { codedError } from '../../../shared/util/errors.ts';
import type { Log } from '../../../shared/util/system.ts';
import { fieldOf } from '../../../shared/kube/objects.ts';
import { queryAll, type Row, type Table } from './table.ts';
import { clustersPartition, RegistryEntry, registryKey } from './registry-entry.ts';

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

  /** Throws if the entry is invalid. */
  async named(name: string): Promise<RegistryEntry | undefined> {
    const row = await this.#table.get(registryKey(name));
    return row && this.#valid(row);
  }

  /** The cluster that had this queue when it was last looked up. */
  lastNameOf(arn: string): string | undefined {
    return this.#namesByQueue.get(arn);
  }

  /** Throws if the entry is invalid, so that the cluster's messages wait for it to be fixed. */
  async ofQueue(arn: string): Promise<RegistryEntry | undefined> {
    const hasQueue = (row: Row | undefined): boolean => fieldOf(row?.queue, 'arn') === arn;
    const name = this.#namesByQueue.get(arn);
    const known = name === undefined ? undefined : await this.#table.get(registryKey(name));
    const row = hasQueue(known)
      ? known
      : (await queryAll(this.#table, clustersPartition)).find(hasQueue);
    if (!row) return undefined;
    this.#namesByQueue.set(arn, row.sk);
    return this.#valid(row);
  }

  #valid(row: Row): RegistryEntry {
    const entry = this.#parse(row);
    if (!entry) throw codedError('InvalidRegistryEntry', 'Invalid registry entry');
    return entry;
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
