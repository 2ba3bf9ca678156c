import { isDeepStrictEqual } from 'node:util';
import type { InventoryEntry } from '../../shared/apply/inventory.ts';
import type { Live } from '../../shared/kube/objects.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import { resultOfError } from '../../shared/runtime/failure.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import type { PlacementExpiry } from '../../shared/runtime/state/records.ts';
import { setTimer } from '../../shared/runtime/scheduling/timers.ts';
import type { Standing } from '../../shared/runtime/reconcile/load.ts';
import { isOwnWork, withdraw, type Site } from './placing.ts';

export interface ExpiryParts extends Site {
  scope: Scope;
  reader: ReconcileKey;
  standing: Standing;
}

const timerName = 'expiry';

/** More than a share can have children, and about half of what a row can hold. */
const mostUids = 5000;

/**
 * Ends a share on time, with no call to its hub. What that takes is in the state table, where no edit
 * in the cluster reaches it. It stays there after the time, so that a child which comes back goes again.
 */
export class Expiry {
  readonly #parts: ExpiryParts;
  readonly #seen = new Set<string>();
  #stored: PlacementExpiry | undefined;
  #hasEnded = false;

  private constructor(parts: ExpiryParts, stored: PlacementExpiry | undefined) {
    this.#parts = parts;
    this.#stored = stored;
  }

  /** Deletes the children if their time is up, and otherwise sets the timer for it. */
  static async enforce(parts: ExpiryParts): Promise<Expiry> {
    const expiry = new Expiry(parts, await parts.scope.state.expiry(parts.reader));
    expiry.#hasEnded = expiry.#isDue && (await expiry.#tryWithdrawal());
    await (expiry.#hasEnded ? expiry.#clearTimer() : expiry.#setTimer());
    return expiry;
  }

  /** The time was up at the start of the pass, and the children are gone. */
  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Must come before the children are applied. Without a time, they no longer expire. */
  async set(at: number | undefined, inventory: InventoryEntry[]): Promise<void> {
    if (at === undefined) return this.forget();
    const { at: before, uids = [] } = this.#stored ?? {};
    await this.#store({ reader: this.#parts.reader, at, inventory, uids });
    if (at !== before) await this.#setTimer();
  }

  /** An edit can take every mark off a child but its uid. */
  saw(live: Live): void {
    if (this.#isOurs(live)) this.#seen.add(live.metadata.uid);
  }

  /** Unless the pass saw all the children, the uids from before may still be in use. */
  async saveUids(sawAll: boolean): Promise<void> {
    if (!this.#stored) return;
    const kept = this.#stored.uids.filter((uid) => !sawAll || this.#seen.has(uid));
    const uids = [...new Set([...kept, ...this.#seen])].slice(-mostUids);
    await this.#store({ ...this.#stored, uids });
  }

  async withdraw(): Promise<void> {
    if (this.#stored)
      await withdraw(this.#parts, this.#stored.inventory, (live) => this.#isOurs(live));
  }

  async forget(): Promise<void> {
    if (!this.#stored) return;
    await this.#parts.scope.state.deleteExpiry(this.#parts.reader);
    await this.#clearTimer();
    this.#stored = undefined;
  }

  get #isDue(): boolean {
    return this.#stored !== undefined && this.#stored.at <= this.#parts.scope.clock.now();
  }

  async #tryWithdrawal(): Promise<boolean> {
    try {
      await this.withdraw();
      return true;
    } catch (error) {
      this.#parts.scope.log.warn('Expiry failed', { cause: resultOfError(error, true).message });
      return false;
    }
  }

  #isOurs(live: Live): boolean {
    return this.#stored?.uids.includes(live.metadata.uid) === true || isOwnWork(this.#parts, live);
  }

  async #store(record: PlacementExpiry): Promise<void> {
    if (isDeepStrictEqual(record, this.#stored)) return;
    await this.#parts.scope.state.putExpiry(record);
    this.#stored = record;
  }

  /** An overdue one has its own back-off, as the share's grows for as long as the hub is down. */
  async #setTimer(): Promise<void> {
    const { scope, reader } = this.#parts;
    if (!this.#stored) return this.#clearTimer();
    const left = (this.#stored.at - scope.clock.now()) / 1000;
    const seconds = left > 0 ? left : Math.min(-left, scope.settings.heartbeatSeconds);
    await setTimer(scope, { reader, name: timerName, seconds });
  }

  async #clearTimer(): Promise<void> {
    const { scope, reader, standing } = this.#parts;
    if (this.#stored ?? standing.timers.some(({ name }) => name === timerName))
      await scope.ledger.deleteTimer({ reader, name: timerName });
  }
}
