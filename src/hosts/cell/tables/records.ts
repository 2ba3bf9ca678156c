import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { codedError } from '../../../shared/util/errors.ts';
import { keyId, type ReconcileKey } from '../../../shared/runtime/dependencies/records.ts';
import { queryAll, type RowKey, type Table } from './table.ts';
import {
  ControllerHistory,
  Deletions,
  PlacementExpiry,
  Stage,
} from '../../../shared/runtime/state/records.ts';

/** Each lost race is somebody else's win, and a cluster's reconciles are not many more. */
const mostRaces = 100;

/** What the functions know of one cluster and could not derive again. Its rows never expire. */
export class DurableState {
  readonly #table: Table;
  readonly #ledgerTable: Table;
  readonly #cluster: string;

  constructor(tables: { stateTable: Table; ledgerTable: Table }, cluster: string) {
    this.#table = tables.stateTable;
    this.#ledgerTable = tables.ledgerTable;
    this.#cluster = cluster;
  }

  changeStage(
    topic: string,
    track: string,
    change: (stored?: Stage) => Promise<Stage>,
  ): Promise<Stage> {
    return this.#change(
      { pk: `stage#${this.#cluster}#${topic}`, sk: `track#${track}` },
      Stage,
      change,
    );
  }

  async deletions(): Promise<Deletions | undefined> {
    return (await this.#read(this.#deletionsKey, Deletions)).record;
  }

  changeDeletions(change: (stored?: Deletions) => Deletions): Promise<Deletions> {
    return this.#change(this.#deletionsKey, Deletions, change);
  }

  changeControllers(
    change: (stored?: ControllerHistory) => ControllerHistory,
  ): Promise<ControllerHistory> {
    return this.#change({ ...this.#deletionsKey, sk: 'controllers' }, ControllerHistory, change);
  }

  async expiry(reader: ReconcileKey): Promise<PlacementExpiry | undefined> {
    return PlacementExpiry.optional().parse(await this.#table.get(this.#expiryKey(keyId(reader))));
  }

  async expiries(): Promise<PlacementExpiry[]> {
    return PlacementExpiry.array().parse(await queryAll(this.#table, this.#expiryKey('').pk));
  }

  /** Only the share's own reconciles write it, and they run one at a time. */
  putExpiry(expiry: PlacementExpiry): Promise<void> {
    return this.#table.write([{ ...expiry, ...this.#expiryKey(keyId(expiry.reader)), v: 1 }]);
  }

  deleteExpiry(reader: ReconcileKey): Promise<void> {
    return this.#table.write([], [this.#expiryKey(keyId(reader))]);
  }

  #expiryKey(sk: string): RowKey {
    return { pk: `expiries#${this.#cluster}`, sk };
  }

  /** A stage moves out of the ledger with its next reader, but the count must not wait for a deletion. */
  async migrate(): Promise<void> {
    const { record, serial } = await this.#read(this.#deletionsKey, Deletions);
    if (record && serial === undefined) await this.changeDeletions((stored = record) => stored);
  }

  get #deletionsKey(): RowKey {
    return { pk: `cluster#${this.#cluster}`, sk: 'deletions' };
  }

  /** Format v1 had these rows in the ledger, under the same keys. Such a row has no serial here yet. */
  async #read<T>(key: RowKey, schema: z.ZodType<T>): Promise<{ record?: T; serial?: number }> {
    const row = await this.#table.get(key);
    if (row) return { record: schema.parse(row), serial: Number(row.serial) };
    return { record: schema.optional().parse(await this.#ledgerTable.get(key)) };
  }

  /** Changes a row that many reconciles share, with no change lost. Returns the record as it then is. */
  async #change<T extends object>(
    key: RowKey,
    schema: z.ZodType<T>,
    change: (stored?: T) => T | Promise<T>,
  ): Promise<T> {
    for (let race = 0; race < mostRaces; race++) {
      const { record: stored, serial } = await this.#read(key, schema);
      const record = await change(stored);
      if (serial !== undefined && isDeepStrictEqual(record, stored)) return record;
      const row = { ...record, ...key, v: 1, serial: (serial ?? 0) + 1 };
      const unchanged = serial === undefined ? 'absent' : { attribute: 'serial', value: serial };
      if (await this.#table.putIf(row, unchanged)) return record;
    }
    throw codedError('Contended', 'Others keep changing the row');
  }
}
