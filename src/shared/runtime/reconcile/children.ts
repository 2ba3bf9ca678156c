import { applySet } from '../../apply/apply-set.ts';
import type { ChildChange, ChildSet, SetIo } from '../../apply/child-set.ts';
import { kindFor, type Wanted } from '../../apply/children.ts';
import { entryFor, type InventoryEntry } from '../../apply/inventory.ts';
import { isCrossNamespace } from '../../apply/ownership.ts';
import { prune } from '../../apply/prune.ts';
import type { KubeClient } from '../../kube/client.ts';
import { KubeError } from '../../kube/errors.ts';
import { sameKind, type Kind } from '../../kube/kind.ts';
import { objectText, refText, type ObjectRef } from '../../kube/objects.ts';
import { keyOf } from '../../messages/key.ts';
import type { Audit } from '../reporting/audit.ts';
import type { Result } from '../../kit/conditions.ts';
import type { Note } from '../reporting/events.ts';
import { childManagerOf } from './field-managers.ts';
import { inventoryOf } from './inventories.ts';
import type { PassContext } from './context.ts';
import { placementsIn, type PlacementStatus } from '../../kit/placement-status.ts';
import type { Status } from '../reporting/status.ts';
import type { Primary } from './primary.ts';

export interface FamilyParts {
  subject: Primary;
  status: Status;
  ctx: PassContext;
  kube: KubeClient;
  audit: Audit;
  isUnsettled: boolean;
  note(note: Note): void;
}

const applying: Result = {
  state: 'progressing',
  reason: 'Progressing',
  message: 'Applying the changes.',
};

const settling: Result = {
  state: 'progressing',
  reason: 'Settling',
  message: 'A write of unknown outcome could still make a child. Deletion goes on in two minutes.',
};

function strandedVerdict([first]: readonly InventoryEntry[]): Result | undefined {
  if (!first) return undefined;
  const message =
    `${objectText({ kind: first.kind, metadata: first })} is no longer wanted, and the functions may not remove it. ` +
    `List ${first.kind} under \`${first.patch ? 'patches' : 'owns'}\` again for one release.`;
  return { state: 'stalled', reason: 'KindUndeclared', message };
}

/** An object with one controller's children, and the finalizer that some of them need. */
export class Family {
  readonly #parts: FamilyParts;
  inventory: InventoryEntry[];

  constructor(parts: FamilyParts) {
    this.#parts = parts;
    this.inventory = inventoryOf(parts.subject);
  }

  /** The object has a finalizer only while it has a use for one, so few are left to block anything. */
  settleFinalizer(planned: readonly PlacementStatus[] = []): Promise<void> {
    const { subject, kube } = this.#parts;
    const { controller } = subject.role;
    const uses = [...this.#abroad(), ...placementsIn(subject.live, controller.name), ...planned];
    return subject.setFinalizer(kube, controller.cleanup !== undefined || uses.length > 0);
  }

  async apply(wanted: Wanted): Promise<void> {
    // A controller that has dropped its last kind returns no list at all.
    const hasDropped = wanted.children === undefined && this.inventory.length > 0;
    if (!(wanted.children ?? wanted.patches ?? this.#namesakeKind) && !hasDropped) return;
    const inventory = await applySet(this.#set(), wanted, this.#io()).catch((error: unknown) => {
      // The server names a key that it refuses, as in `data[key]`.
      if (wanted.redactKeys && error instanceof KubeError)
        error.message = error.message.replace(/\[[^\]]*\]/g, '[…]');
      throw error;
    });
    this.inventory = this.#withoutSelf(inventory);
  }

  /** Says so if there are children that the functions no longer have the right to prune. */
  get stranded(): Result | undefined {
    const { subject, isUnsettled } = this.#parts;
    const entries = this.inventory.filter(
      (entry) => this.#isHere(entry) && !kindFor(subject.role.controller, entry),
    );
    // Until then, pruned children are still listed.
    return isUnsettled ? undefined : strandedVerdict(entries);
  }

  /** The rest are the garbage collector's. Returns what the object's deletion has to wait for. */
  async deleteAbroad(): Promise<Result | undefined> {
    const stranded = await prune(this.#set(), this.#abroad(), this.#io());
    const mayYetBeMade = this.#parts.isUnsettled && this.#abroad().length > 0;
    return mayYetBeMade
      ? settling
      : strandedVerdict(stranded.filter((entry) => this.#isHere(entry)));
  }

  #isHere({ cluster }: InventoryEntry): boolean {
    return cluster === this.#parts.ctx.cluster.name;
  }

  #abroad(): InventoryEntry[] {
    return this.inventory.filter(
      (entry) => !entry.patch && isCrossNamespace(this.#parts.subject.live, entry),
    );
  }

  #set(): ChildSet {
    const { subject, ctx } = this.#parts;
    const { controller, siblings } = subject.role;
    const key = keyOf(controller.kind, subject.live.metadata);
    const self = entryFor(ctx.cluster.name, subject.live, true);
    return {
      cluster: ctx.cluster.name,
      owner: subject.live,
      fieldManager: ctx.fieldManager,
      rivals: new Map(siblings.map(({ name }) => [childManagerOf(name, key), name])),
      policy: controller,
      isUnsettled: this.#parts.isUnsettled,
      namesakeKind: this.#namesakeKind,
      inventory: [
        ...this.inventory,
        ...(this.#presumesSelf && kindFor(controller, self) ? [self] : []),
      ],
    };
  }

  /**
   * A patch of the object itself needs no record to be found again, unless the client may apply to
   * it too, under the same field manager.
   */
  get #presumesSelf(): boolean {
    const { kind, writes = [] } = this.#parts.subject.role.controller;
    return !writes.some((permit) => sameKind(permit.kind, kind) && permit.verbs.includes('apply'));
  }

  /** What the client writes is no child, but could not be told from one. */
  get #namesakeKind(): Kind | undefined {
    const { subject, status } = this.#parts;
    const { kind, owns: [first] = [], writes = [] } = subject.role.controller;
    const isNew = this.inventory.length === 0 && status.condition?.status !== 'True';
    if (!first || !isNew || !kind.definition || first.namespaced !== kind.namespaced)
      return undefined;
    const isTaken = [kind, ...writes.map((permit) => permit.kind)].some((each) =>
      sameKind(each, first),
    );
    return isTaken ? undefined : first;
  }

  #withoutSelf(inventory: InventoryEntry[]): InventoryEntry[] {
    if (!this.#presumesSelf) return inventory;
    return inventory.filter((entry) => !entry.patch || !this.#isSelf(entry, entry));
  }

  #isSelf(kind: Pick<Kind, 'apiVersion' | 'kind'>, ref: ObjectRef): boolean {
    const { live } = this.#parts.subject;
    return sameKind(kind, live) && refText(ref) === refText(live.metadata);
  }

  #io(): SetIo {
    const { subject, status, ctx, kube } = this.#parts;
    return {
      kube,
      read: (kind, ref) =>
        this.#isSelf(kind, ref) ? Promise.resolve(subject.live) : ctx.cache.child(kind, ref),
      changed: (change) => this.#changed(change),
      saveInventory: async (inventory) => {
        this.inventory = this.#withoutSelf(inventory);
        await this.settleFinalizer();
        await status.update(kube, { verdict: applying, inventory: this.inventory });
      },
    };
  }

  async #changed({ action, kind, object }: ChildChange): Promise<void> {
    const { subject, ctx, audit } = this.#parts;
    const result = action === 'Deleted' ? undefined : object;
    if (this.#isSelf(kind, object.metadata)) subject.advance(object);
    else await ctx.cache.childWritten(kind, object.metadata, result);
    audit.wrote(action, object);
    this.#parts.note({
      type: 'Normal',
      reason: action,
      message: `${action} ${objectText(object)}`,
    });
  }
}
