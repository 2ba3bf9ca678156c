import { Distribution } from '../../../extensions/placement/distribution.ts';
import type { Peers } from '../../../extensions/placement/peers.ts';
import { withShares } from '../../../extensions/placement/verdict.ts';
import { suspendedBy, suspensionOf } from '../../../extensions/rollout-policy/overrides.ts';
import { isFailure, type AnyCondition, type Result } from '../../kit/conditions.ts';
import type { AnyOutcome, Awaitable } from '../../kit/controller.ts';
import { RetryableError, TerminalError } from '../../kit/errors.ts';
import { placementsIn } from '../../kit/placement-status.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Live } from '../../kube/objects.ts';
import { keyOf } from '../../messages/key.ts';
import { stackFrames } from '../../util/errors.ts';
import { untilAborted } from '../../util/waiting.ts';
import type { Scope } from '../cell.ts';
import { receiptsTopic } from '../dependencies/topics.ts';
import { isLostRace, resultOfError } from '../failure.ts';
import type { Audit } from '../reporting/audit.ts';
import { abridged, recordEvent, type Note } from '../reporting/events.ts';
import { Status, type StatusUpdate } from '../reporting/status.ts';
import { unlessBusy } from './busy-guard.ts';
import { Family } from './children.ts';
import type { PassContext } from './context.ts';
import { annotateInventory } from './inventories.ts';
import type { Standing } from './load.ts';
import { checkedOutcome, resultOfOutcome } from './outcome.ts';
import type { Primary } from './primary.ts';

export interface LifecycleParts {
  scope: Scope;
  peers: Peers;
  subject: Primary;
  standing: Standing;
  ctx: PassContext;
  audit: Audit;
  /** Stops with the controller. */
  kube: KubeClient;
  /** Outlasts the controller, so that running out of time can be reported too. */
  reporter: KubeClient;
  /** A write of an earlier pass may still land. Another pass follows once it no longer can. */
  isUnsettled: boolean;
}

export interface Ending {
  verdict: Result;
  after?: number;
  /** The clusters that are to look at their shares. */
  requests?: string[];
}

/** A lost race is routine, and the retry nearly always wins: it is reported only if it goes on. */
const quietRaces = 3;

const maxRounds = 4;

const deleting: Result = {
  state: 'progressing',
  reason: 'Deleting',
  message: 'It is being deleted.',
};

const notServed: Result = {
  state: 'ready',
  reason: 'NotServed',
  message: "The object is another controller's.",
};

/** Takes one object through one pass: finalizer, controller, children, status, Events. */
export class Lifecycle {
  readonly #parts: LifecycleParts;
  readonly #status: Status;
  readonly #notes: Note[] = [];
  readonly #note = (each: Note): void => void this.#notes.push(each);
  #controllerFailed = false;
  /** Until that is known, a failure must not show in a status that may be somebody else's. */
  #isServed = true;

  constructor(parts: LifecycleParts) {
    this.#parts = parts;
    this.#status = new Status(parts.subject, parts.scope.clock);
  }

  /** Returns nothing if the controller is done with the object for good. */
  async run(): Promise<Ending | undefined> {
    const { scope, subject, reporter } = this.#parts;
    const work = subject.live.metadata.deletionTimestamp ? this.#finalize() : this.#reconcile();
    const ending = await work.catch((error: unknown) => this.#fail(error));
    for (const note of abridged(this.#notes)) await recordEvent(scope, reporter, subject, note);
    return ending;
  }

  async #finalize(): Promise<Ending | undefined> {
    const { subject, ctx, kube } = this.#parts;
    const { controller } = subject.role;
    if (!subject.hasFinalizer) return undefined;
    if (placementsIn(subject.live, controller.name).length > 0) {
      this.#requireHub();
      const ending = await this.#distribute([], { verdict: deleting });
      if (ending.verdict !== deleting) return ending;
    }
    await this.#call(() => controller.cleanup?.(this.#typed(subject.live), ctx));
    const verdict = await this.#family().deleteAbroad();
    if (verdict) {
      await this.#show(verdict);
      return { verdict };
    }
    await subject.setFinalizer(kube, false);
    return undefined;
  }

  async #serves(): Promise<boolean> {
    const { subject, ctx } = this.#parts;
    const { controller } = subject.role;
    if (!controller.serves) return true;
    this.#isServed = false;
    this.#isServed = !!(await this.#call(() =>
      controller.serves?.(this.#typed(subject.live), ctx),
    ));
    return this.#isServed;
  }

  async #withdraw(): Promise<Ending> {
    const { subject, kube } = this.#parts;
    await annotateInventory(kube, subject, []);
    await subject.setFinalizer(kube, false);
    return { verdict: notServed };
  }

  async #suspended(): Promise<Ending | undefined> {
    const { scope, subject } = this.#parts;
    const key = keyOf(subject.role.controller.kind, subject.live.metadata);
    const suspension = suspensionOf(scope.cluster.orders, key);
    if (!suspension) return undefined;
    const verdict = suspendedBy(suspension);
    await this.#status.update(this.#parts.reporter, { verdict, isUnobserved: true });
    return { verdict, after: scope.settings.orderRecheckSeconds };
  }

  async #reconcile(): Promise<Ending> {
    if (!(await this.#serves())) return this.#withdraw();
    const suspended = await this.#suspended();
    if (suspended) return suspended;
    this.#requireHub();
    const family = this.#family();
    await family.settleFinalizer();
    const outcome = await this.#converge(family, this.#parts.subject.live, 1);
    const verdict = (outcome.stalled ? undefined : family.stranded) ?? resultOfOutcome(outcome);
    const update = { verdict, inventory: family.inventory, fields: outcome.status };
    const ending = await this.#distribute(outcome.remote, update, family);
    await family.settleFinalizer();
    return { ...ending, after: outcome.after };
  }

  #requireHub(): void {
    const { scope, subject } = this.#parts;
    if (!subject.role.controller.hub || scope.cluster.hub) return;
    const message = `It counts only in a hub, and ${scope.cluster.name} is none. Create it there.`;
    throw new TerminalError('NotAHub', message);
  }

  /** Writes status. A cluster acts only on what that lists, so the finalizer goes before it. */
  async #distribute(
    remote: AnyOutcome['remote'],
    update: StatusUpdate,
    family?: Family,
  ): Promise<Ending> {
    const { standing, isUnsettled, reporter } = this.#parts;
    const distribution = new Distribution({ ...this.#parts, note: this.#note });
    const shares = await distribution.plan(remote);
    if (shares.length > 0) await family?.settleFinalizer(shares);
    const verdict = withShares(update.verdict, shares);
    const shown = this.#shown;
    await this.#status.update(reporter, { ...update, verdict, shares });
    this.#noteFailure(verdict, shown);

    // If each receipt asked all the others again, a hundred clusters would cost thousands of passes.
    const haveHeard =
      !isUnsettled &&
      !standing.memory?.failures &&
      standing.news.every((cause) => cause === receiptsTopic);
    const asked = shares.filter((each) =>
      haveHeard ? distribution.isNew(each) : each.state !== 'Applied',
    );
    return { verdict, requests: asked.map(({ cluster }) => cluster) };
  }

  /**
   * A write does not wake its writer. So a controller that read a child which the apply then changed
   * runs again at once, and sees what its next pass would.
   */
  async #converge(family: Family, object: Live, round: number): Promise<AnyOutcome> {
    const { subject, ctx } = this.#parts;
    const { controller } = subject.role;
    const returned = await this.#call(() => controller.reconcile(this.#typed(object), ctx));
    const outcome = checkedOutcome(controller, returned);
    await family.apply(outcome);
    if (!ctx.cache.takeOutdated()) return outcome;
    if (round === maxRounds) {
      throw new RetryableError(
        'Unsettled',
        'The controller returns other children each time it runs.',
      );
    }
    const status = this.#status.preview(outcome.status);
    return this.#converge(family, { ...subject.live, status }, round + 1);
  }

  #family(): Family {
    return new Family({ ...this.#parts, status: this.#status, note: this.#note });
  }

  #typed(object: Live): Live {
    return this.#parts.subject.role.controller.kind.parse(structuredClone(object));
  }

  async #call<T>(work: () => Awaitable<T>): Promise<T> {
    const { scope, ctx } = this.#parts;
    try {
      return await untilAborted(ctx.signal, async () =>
        unlessBusy(scope.settings.busySeconds, work),
      );
    } catch (error) {
      this.#controllerFailed = true;
      throw error;
    }
  }

  async #fail(error: unknown): Promise<Ending> {
    const { scope, standing, subject, ctx } = this.#parts;
    const verdict = resultOfError(ctx.signal.aborted ? ctx.signal.reason : error, ctx.sawValues);
    if (verdict.reason === 'ControllerError') {
      scope.log.error(verdict.message, { stack: stackFrames(error) });
    }
    const isRoutine = isLostRace(error) && !this.#controllerFailed;
    if (!isRoutine || (standing.memory?.failures ?? 0) >= quietRaces) await this.#show(verdict);
    // The time that the controller would have asked for is not known, and may be when access expires.
    const hasShares = placementsIn(subject.live, subject.role.controller.name).length > 0;
    return { verdict, after: hasShares ? scope.settings.orderRecheckSeconds : undefined };
  }

  async #show(verdict: Result): Promise<void> {
    const shown = this.#shown;
    if (!this.#isServed || this.#isRefrain(verdict, shown)) return;
    await this.#status.update(this.#parts.reporter, { verdict });
    this.#noteFailure(verdict, shown);
  }

  get #shown(): AnyCondition | undefined {
    const { subject, standing } = this.#parts;
    return subject.role.condition ? this.#status.condition : standing.memory?.failure;
  }

  #noteFailure(verdict: Result, shown: AnyCondition | undefined): void {
    const { reason, message } = verdict;
    if (isFailure(verdict) && (shown?.reason !== reason || shown.message !== message)) {
      this.#notes.push({ type: 'Warning', reason, message });
    }
  }

  /**
   * Whether this is the failure already on show, in other words. Two controllers whose messages vary
   * would wake each other with them for ever, so the words are left to the retry timer.
   */
  #isRefrain({ state, reason }: Result, shown: AnyCondition | undefined): boolean {
    const { subject, standing } = this.#parts;
    return (
      state === 'retrying' &&
      (standing.memory?.failures ?? 0) > 0 &&
      standing.news.every((cause) => cause === 'object') &&
      shown?.reason === reason &&
      (shown.observedGeneration ?? subject.generation) === subject.generation
    );
  }
}
