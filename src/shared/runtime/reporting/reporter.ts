import type { InventoryEntry } from '../../apply/inventory.ts';
import type { AnyOutcome } from '../../kit/controller.ts';
import { conditionType } from '../../kit/declarations.ts';
import { Postponed } from '../../kit/errors.ts';
import { stackFrames } from '../../util/errors.ts';
import type { Primary } from '../reconcile/primary.ts';
import type { Reconcile } from '../reconcile/run.ts';
import { isFailure, isLostRace, resultOfError, type Result, type StatusUpdate } from '../result.ts';
import { suspendedBy, type Suspension } from '../suspensions.ts';
import type { AnyCondition } from './conditions.ts';
import { abridged, recordEvent } from './events.ts';
import { ownCondition, writeStatus } from './status.ts';

/** A lost race is routine, and the retry nearly always wins: it is reported only if it goes on. */
const quietRaces = 3;

/** Tells how a reconcile went, in the object's status and in Events. */
export class Reporter {
  readonly #primary: Primary;
  readonly #run: Reconcile;
  #isServed = true;

  constructor(primary: Primary) {
    this.#primary = primary;
    this.#run = primary.run;
  }

  get isServed(): boolean {
    return this.#isServed;
  }

  /** Until this is known, a failure must not show in a status that may be somebody else's. */
  async decideServed(serves: () => Promise<boolean>): Promise<boolean> {
    this.#isServed = false;
    return (this.#isServed = await serves());
  }

  /** Returns the result as the extensions have left it. */
  async report(outcome: AnyOutcome, result: Result, inventory?: InventoryEntry[]): Promise<Result> {
    const primary = this.#primary;
    let update: StatusUpdate = { result, inventory, fields: outcome.status };
    for (const each of primary.hooks)
      update = (await each.beforeStatus?.(primary.live, outcome, update)) ?? update;
    // Others act on what status lists, so the finalizer goes before it.
    if (primary.isHeldByExtension) await primary.setFinalizer(true);
    await this.#write(update);
    return update.result;
  }

  async suspended(suspension: Suspension): Promise<Result> {
    const result = suspendedBy(suspension);
    await this.#write({ result, isUnobserved: true });
    return { ...result, after: this.#run.host.settings.orderRecheckSeconds };
  }

  async fail(error: unknown): Promise<Result> {
    const { host, signal, wakeup, sawValues, hasControllerThrown } = this.#run;
    for (const each of this.#primary.hooks) each.onFailure?.(this.#primary.live);
    if (error instanceof Postponed) {
      this.#run.isPostponed = true;
      const { reason, message, seconds: after } = error;
      return { state: 'progressing', reason, message, after };
    }
    const result = resultOfError(signal.aborted ? signal.reason : error, sawValues);
    if (result.reason === 'ControllerError')
      host.log.error(result.message, { stack: stackFrames(error) });
    const isRoutine = isLostRace(error) && !hasControllerThrown;
    if (!isRoutine || (wakeup.last?.failures ?? 0) >= quietRaces) await this.show(result);
    return result;
  }

  /** Changes the conditions, and nothing else of the status. */
  async show(result: Result): Promise<void> {
    if (this.#isServed && !this.#isRepeat(result)) await this.#write({ result });
  }

  async recordEvents(): Promise<void> {
    const { host, statusKube, events } = this.#run;
    for (const note of abridged(events)) await recordEvent(host, statusKube, this.#primary, note);
  }

  async #write(update: StatusUpdate): Promise<void> {
    const shown = this.#shown;
    await writeStatus(this.#primary, this.#run.statusKube, update);
    const { reason, message } = update.result;
    if (isFailure(update.result) && (shown?.reason !== reason || shown.message !== message))
      this.#run.events.push({ type: 'Warning', reason, message });
  }

  get #shown(): AnyCondition | undefined {
    const { controller, app, wakeup } = this.#run;
    return conditionType(controller, app) ? ownCondition(this.#primary) : wakeup.last?.failure;
  }

  /**
   * Whether this is the failure already on show, in other words. Two controllers whose messages vary
   * would wake each other with them for ever, so the words are left to the retry timer.
   */
  #isRepeat({ state, reason }: Result): boolean {
    const { last, causes } = this.#run.wakeup;
    const { generation } = this.#primary;
    const shown = this.#shown;
    return (
      state === 'retrying' &&
      (last?.failures ?? 0) > 0 &&
      causes.every((cause) => cause === 'object') &&
      shown?.reason === reason &&
      (shown.observedGeneration ?? generation) === generation
    );
  }
}
