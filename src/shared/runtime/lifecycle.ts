import { applySet, type ChildChange } from '../apply/apply-set.ts';
import type { InventoryEntry } from '../apply/inventory.ts';
import { stackFrames } from '../host/errors.ts';
import { untilAborted } from '../host/waiting.ts';
import type { KubeClient } from '../kube/client.ts';
import { objectText, type KubeObject } from '../kube/objects.ts';
import type { Scope } from './cell.ts';
import type { Verdict } from './conditions.ts';
import type { PassContext } from './context.ts';
import { recordEvent, type Note } from './events.ts';
import { isLostRace, verdictOf } from './failure.ts';
import { Status } from './status.ts';
import type { Subject } from './subject.ts';

export interface LifecycleParts {
  scope: Scope;
  subject: Subject;
  ctx: PassContext;
  /** Stops with the controller. */
  kube: KubeClient;
  /** Outlasts the controller, so that running out of time can be reported too. */
  reporter: KubeClient;
  /** How many passes in a row have failed before this one. */
  failures: number;
}

export interface Ending {
  verdict: Verdict;
  after?: number;
}

/** A lost race is routine, and the retry nearly always wins: it is reported only if it goes on. */
const quietRaces = 3;

const succeeded = { reason: 'Succeeded', message: 'Up to date.' };

/** Takes one object through one pass: finalizer, controller, children, status, Events. */
export class Lifecycle {
  readonly #parts: LifecycleParts;
  readonly #status: Status;
  readonly #notes: Note[] = [];

  constructor(parts: LifecycleParts) {
    this.#parts = parts;
    this.#status = new Status(parts.subject, parts.scope.clock);
  }

  /** Returns nothing if the controller is done with the object for good. */
  async run(): Promise<Ending | undefined> {
    const { scope, subject, reporter } = this.#parts;
    const work = subject.live.metadata.deletionTimestamp ? this.#finalize() : this.#reconcile();
    const ending = await work.catch((error: unknown) => this.#fail(error));
    for (const note of this.#notes) await recordEvent(scope, reporter, subject, note);
    return ending;
  }

  async #finalize(): Promise<undefined> {
    const { subject, ctx, kube } = this.#parts;
    const { controller } = subject;
    if (!subject.hasFinalizer) return;
    await untilAborted(ctx.signal, async () => {
      await controller.cleanup?.(controller.kind.parse(structuredClone(subject.live)), ctx);
    });
    await subject.setFinalizer(kube, false);
  }

  async #reconcile(): Promise<Ending> {
    const { subject, ctx, kube, reporter } = this.#parts;
    const { controller } = subject;
    const object = controller.kind.parse(structuredClone(subject.live));
    await subject.setFinalizer(kube, controller.cleanup !== undefined);
    const outcome = await untilAborted(ctx.signal, () => controller.reconcile(object, ctx));
    const inventory = outcome.children && (await this.#applyChildren(outcome.children));
    const verdict: Verdict = { state: 'ready', ...(outcome.ready ?? succeeded) };
    await this.#status.update(reporter, { verdict, inventory, fields: outcome.status ?? {} });
    return { verdict, after: outcome.after };
  }

  #applyChildren(children: readonly KubeObject[]): Promise<InventoryEntry[]> {
    const { scope, subject, ctx, kube } = this.#parts;
    const verdict: Verdict = {
      state: 'progressing',
      reason: 'Progressing',
      message: 'Applying the changes.',
    };
    return applySet(
      {
        cluster: scope.cluster.name,
        owner: subject.live,
        fieldManager: ctx.fieldManager,
        kinds: subject.controller.owns ?? [],
        inventory: this.#status.inventory,
        children,
      },
      {
        kube,
        read: (kind, ref) => ctx.live(kind, ref),
        saveInventory: (inventory) => this.#status.update(kube, { verdict, inventory }),
        changed: (change) => this.#noteChange(change),
      },
    );
  }

  #noteChange({ action, kind, object }: ChildChange): void {
    const { scope, ctx } = this.#parts;
    ctx.wrote(kind, object.metadata, action === 'Deleted' ? undefined : object);
    scope.log.info(`${action} a child`, { child: objectText(object) });
    this.#notes.push({
      type: 'Normal',
      reason: action,
      message: `${action} ${objectText(object)}`,
    });
  }

  async #fail(error: unknown): Promise<Ending> {
    const { scope, ctx, reporter, failures } = this.#parts;
    const verdict = verdictOf(ctx.signal.aborted ? ctx.signal.reason : error, ctx.sawValues);
    const { reason, message } = verdict;
    if (reason === 'ControllerError') scope.log.error(message, { stack: stackFrames(error) });
    if (isLostRace(error) && failures < quietRaces) return { verdict };

    const before = this.#status.ready;
    await this.#status.update(reporter, { verdict });
    if (before?.reason !== reason || before.message !== message) {
      this.#notes.push({ type: 'Warning', reason, message });
    }
    return { verdict };
  }
}
