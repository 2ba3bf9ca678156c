import type { Row, RowKey, RowPage } from '../../../src/hosts/cell/tables/table.ts';
import { MemoryTable } from '../../../src/hosts/memory/table.ts';
import type { PageRequest } from '../../../src/shared/runtime/ports.ts';
import type { Clock } from '../../../src/shared/util/system.ts';

const lagMs = 1000;

/** A table whose reads are a second behind whenever they may be. */
export class LaggingTable extends MemoryTable {
  readonly #replica = new MemoryTable();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    super();
    this.#clock = clock;
  }

  override clear(): void {
    super.clear();
    this.#clock.after(lagMs, () => this.#replica.clear());
  }

  override query(pk: string, page?: PageRequest): Promise<RowPage> {
    return page?.mayLag ? this.#replica.query(pk, page) : super.query(pk, page);
  }

  override write(puts: readonly Row[], deletes?: readonly RowKey[]): Promise<void> {
    this.#clock.after(lagMs, () => void this.#replica.write(puts, deletes));
    return super.write(puts, deletes);
  }
}
