import { isDeepStrictEqual } from 'node:util';
import { hasApplied } from '../../shared/apply/field-sets.ts';
import type { InventoryEntry } from '../../shared/apply/inventory.ts';
import type { Live } from '../../shared/kube/objects.ts';
import { keyId } from '../../shared/runtime/dependencies/records.ts';
import type { Reconcile } from '../../shared/runtime/reconcile/run.ts';
import { resultOfError } from '../../shared/runtime/result.ts';
import { setTimer } from '../../shared/runtime/scheduling/timers.ts';
import { withdraw } from './placing.ts';
import { expiriesOf, type PlacementExpiry } from './records.ts';

const timerName = 'expiry';

/** More than a placement can have children, and about half of what a row can hold. */
const mostUids = 5000;

/**
 * Ends a placement on time, with no call to its hub. What that takes is in durable state, where no edit
 * in the cluster reaches it. It stays there after the time, so that a child which comes back goes again.
 */
export class Expiry {
  readonly #run: Reconcile;
  readonly #seen = new Set<string>();
  #stored: PlacementExpiry | undefined;
  #hasEnded = false;

  private constructor(run: Reconcile, stored: PlacementExpiry | undefined) {
    this.#run = run;
    this.#stored = stored;
  }

  /** Deletes the children if their time is up, and otherwise sets the timer for it. */
  static async enforce(run: Reconcile): Promise<Expiry> {
    const expiry = new Expiry(run, await expiriesOf(run.host).get(keyId(run.key)));
    expiry.#hasEnded = expiry.#isDue && (await expiry.#tryWithdrawal());
    await (expiry.#hasEnded ? expiry.#clearTimer() : expiry.#setTimer());
    return expiry;
  }

  /** The time was up at the start of the reconcile, and the children are gone. */
  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Must come before the children are applied. Without a time, they no longer expire. */
  async set(at: number | undefined, inventory: InventoryEntry[]): Promise<void> {
    if (at === undefined) return this.forget();
    const { at: before, uids = [] } = this.#stored ?? {};
    await this.#store({ reader: this.#run.key, at, inventory, uids });
    if (at !== before) await this.#setTimer();
  }

  /** An edit can take every mark off a child but its uid. */
  saw(live: Live): void {
    if (this.#isOurs(live)) this.#seen.add(live.metadata.uid);
  }

  /** Unless the reconcile saw all the children, the uids from before may still be in use. */
  async saveUids(sawAll: boolean): Promise<void> {
    if (!this.#stored) return;
    const kept = this.#stored.uids.filter((uid) => !sawAll || this.#seen.has(uid));
    const uids = [...new Set([...kept, ...this.#seen])].slice(-mostUids);
    await this.#store({ ...this.#stored, uids });
  }

  async withdraw(): Promise<void> {
    if (this.#stored)
      await withdraw(this.#run, this.#stored.inventory, (live) => this.#isOurs(live));
  }

  async forget(): Promise<void> {
    if (!this.#stored) return;
    await expiriesOf(this.#run.host).delete(keyId(this.#run.key));
    await this.#clearTimer();
    this.#stored = undefined;
  }

  get #isDue(): boolean {
    return this.#stored !== undefined && this.#stored.at <= this.#run.host.clock.now();
  }

  async #tryWithdrawal(): Promise<boolean> {
    try {
      await this.withdraw();
      return true;
    } catch (error) {
      this.#run.host.log.warn('Expiry failed', { cause: resultOfError(error, true).message });
      return false;
    }
  }

  #isOurs(live: Live): boolean {
    return (
      this.#stored?.uids.includes(live.metadata.uid) === true ||
      hasApplied(live, this.#run.fieldManager)
    );
  }

  async #store(record: PlacementExpiry): Promise<void> {
    if (isDeepStrictEqual(record, this.#stored)) return;
    // Only the placement's own reconciles write it, and they run one at a time.
    await expiriesOf(this.#run.host).put(keyId(this.#run.key), record);
    this.#stored = record;
  }

  /** An overdue one has its own back-off, as the placement's grows for as long as the hub is down. */
  async #setTimer(): Promise<void> {
    const { host, key } = this.#run;
    if (!this.#stored) return this.#clearTimer();
    const left = (this.#stored.at - host.clock.now()) / 1000;
    const seconds = left > 0 ? left : Math.min(-left, host.settings.heartbeatSeconds);
    await setTimer(host, { key, name: timerName, seconds });
  }

  async #clearTimer(): Promise<void> {
    const { host, key, wakeup } = this.#run;
    if (this.#stored ?? wakeup.timers.some(({ name }) => name === timerName))
      await host.timers.delete({ key, name: timerName });
  }
}
