import type { PageRequest } from '../../shared/runtime/ports.ts';
import type { Expectation, Row, RowKey, RowPage, Table } from '../cell/tables/table.ts';
import { RowPacker } from './row-packer.ts';

/** DynamoDB, as far as a cell uses it. */
export class MemoryTable implements Table {
  readonly #partitions = new Map<string, Map<string, string>>();
  readonly #packer = new RowPacker();
  /** Sees each row that is written. */
  onWrite?: (json: string) => void;

  clear(): void {
    this.#partitions.clear();
  }

  get(key: RowKey): Promise<Row | undefined> {
    return Promise.resolve(this.#row(key));
  }

  getAll(keys: readonly RowKey[]): Promise<Row[]> {
    return Promise.resolve(keys.flatMap((key) => this.#row(key) ?? []));
  }

  query(pk: string, { cursor = '', limit = Infinity }: PageRequest = {}): Promise<RowPage> {
    const keys = [...(this.#partitions.get(pk)?.keys() ?? [])].filter((sk) => sk > cursor).sort();
    const rows = keys.slice(0, limit).flatMap((sk) => this.#row({ pk, sk }) ?? []);
    // A full page has a cursor, even if nothing follows.
    return Promise.resolve({ rows, cursor: rows.length === limit ? rows.at(-1)?.sk : undefined });
  }

  write(puts: readonly Row[], deletes: readonly RowKey[] = []): Promise<void> {
    const keys = [...puts, ...deletes].map(({ pk, sk }) => JSON.stringify([pk, sk]));
    if (new Set(keys).size < keys.length)
      return Promise.reject(new Error('A batch has duplicates'));
    for (const row of puts) {
      const json = JSON.stringify(row);
      this.onWrite?.(json);
      // Timers are searched for with every heartbeat.
      const text = row.due === undefined ? this.#packer.pack(row, json) : json;
      this.#partitions.set(
        row.pk,
        (this.#partitions.get(row.pk) ?? new Map<string, string>()).set(row.sk, text),
      );
    }
    for (const key of deletes) this.#delete(key);
    return Promise.resolve();
  }

  async putIf(row: Row, expectation: Expectation): Promise<boolean> {
    const holds = this.#holds(row, expectation);
    if (holds) await this.write([row]);
    return holds;
  }

  async deleteIf(key: RowKey, expectation: Expectation): Promise<boolean> {
    const holds = this.#holds(key, expectation);
    if (holds) await this.write([], [key]);
    return holds;
  }

  due(cluster: string, time: number, limit: number): Promise<Row[]> {
    const rows = this.#texts()
      .filter((text) => text.includes('"due":'))
      .map((text) => this.#packer.unpack(text))
      .filter((row) => row.cluster === cluster && Number(row.due) <= time);
    return Promise.resolve([...rows].sort((a, b) => Number(a.due) - Number(b.due)).slice(0, limit));
  }

  /** As DynamoDB does, some time after a row's end. */
  expire(now: number): void {
    for (const row of this.#texts().map((text) => this.#packer.unpack(text)))
      if (Number(row.expires) * 1000 < now) this.#delete(row);
  }

  #texts(): IteratorObject<string> {
    return this.#partitions.values().flatMap((partition) => partition.values());
  }

  #delete({ pk, sk }: RowKey): void {
    const partition = this.#partitions.get(pk);
    if (partition?.delete(sk) && partition.size === 0) this.#partitions.delete(pk);
  }

  #row({ pk, sk }: RowKey): Row | undefined {
    const text = this.#partitions.get(pk)?.get(sk);
    return text === undefined ? undefined : this.#packer.unpack(text);
  }

  #holds(key: RowKey, expectation: Expectation): boolean {
    const row = this.#row(key);
    if (expectation === 'absent') return !row;
    if ('lacks' in expectation) return row?.[expectation.lacks] === undefined;
    return row?.[expectation.attribute] === expectation.value;
  }
}
