import { applySet } from '../../apply/apply-set.ts';
import type { ChildChange, ChildSet, SetIo } from '../../apply/child-set.ts';
import { kindFor, type Wanted } from '../../apply/children.ts';
import { entryFor, type InventoryEntry } from '../../apply/inventory.ts';
import { isCrossNamespace } from '../../apply/ownership.ts';
import { prune } from '../../apply/prune.ts';
import { KubeError } from '../../kube/errors.ts';
import { sameKind, type Kind } from '../../kube/kind.ts';
import { objectText, refText, type Live, type ObjectRef } from '../../kube/objects.ts';
import { ownCondition, writeStatus } from '../reporting/status.ts';
import type { Result } from '../result.ts';
import { createUnread } from './first-child.ts';
import { inventoryOf } from './inventories.ts';
import type { Primary } from './primary.ts';
import type { Reconcile } from './run.ts';

const applying: Result = {
  state: 'progressing',
  reason: 'Progressing',
  message: 'Applying the changes.',
};

const settling: Result = {
  state: 'progressing',
  reason: 'Settling',
  message:
    'An earlier write got no answer, and could still create an object. The deletion continues in two minutes.',
};

function strandedResult([first]: readonly InventoryEntry[]): Result | undefined {
  if (!first) return undefined;
  const message =
    `${objectText({ kind: first.kind, metadata: first })} is no longer wanted, and the functions may not remove it. ` +
    `List ${first.kind} under \`${first.patch ? 'patches' : 'owns'}\` again for one release.`;
  return { state: 'stalled', reason: 'KindUndeclared', message };
}

/** The server names a key that it refuses, as in `data[key]` or `spec.key`. A name that the owner's spec has is no secret. */
function withoutKeys({ message, fields }: KubeError, { spec }: Live): string {
  const known = new Set(JSON.stringify(spec ?? {}).split(/\\n|[^\w-]/));
  const redacted = (field: string): string =>
    field
      .replace(/\[.*\]/s, '[…]')
      .replace(/(?<!^metadata)\.([^.[]+)/g, (step, name: string) =>
        known.has(name) ? step : '.…',
      );
  const list = fields.join(', ');
  return message
    .replace(`at ${list}`, () => `at ${fields.map(redacted).join(', ')}`)
    .replace(/\[[^\]]*\]/g, '[…]');
}

/** One controller's children of one object, and the finalizer that some of them need. */
export class Children {
  readonly primary: Primary;
  readonly #run: Reconcile;
  inventory: InventoryEntry[];

  constructor(primary: Primary) {
    this.primary = primary;
    this.#run = primary.run;
    this.inventory = inventoryOf(primary.run.controller, primary.live);
  }

  /** The object has a finalizer only while it has a use for one, so few are left to block anything. */
  settleFinalizer(): Promise<void> {
    const hasCleanup = this.#run.controller.cleanup !== undefined;
    return this.primary.setFinalizer(
      hasCleanup || this.#crossNamespace.length > 0 || this.primary.isHeldByExtension,
    );
  }

  async apply(wanted: Wanted): Promise<void> {
    // A controller that has dropped its last kind returns no list at all.
    const hasDropped = wanted.children === undefined && this.inventory.length > 0;
    if (!(wanted.children ?? wanted.patches ?? this.#namesakeKind) && !hasDropped) return;
    const inventory = await this.#applySet(wanted).catch((error: unknown) => {
      if (wanted.redactKeys && error instanceof KubeError)
        error.message = withoutKeys(error, this.primary.live);
      throw error;
    });
    this.inventory = this.#withoutSelf(inventory);
  }

  /** Says so if there are children that the functions no longer have the right to prune. */
  get stranded(): Result | undefined {
    const { controller, isUnsettled } = this.#run;
    const entries = this.inventory.filter(
      (entry) => this.#isHere(entry) && !kindFor(controller, entry),
    );
    // Until then, pruned children are still listed.
    return isUnsettled ? undefined : strandedResult(entries);
  }

  /** The rest are the garbage collector's. Returns what the object's deletion has to wait for. */
  async deleteCrossNamespace(): Promise<Result | undefined> {
    const stranded = await prune(this.#set(), this.#crossNamespace, this.#io());
    const mayYetBeMade = this.#run.isUnsettled && this.#crossNamespace.length > 0;
    return mayYetBeMade
      ? settling
      : strandedResult(stranded.filter((entry) => this.#isHere(entry)));
  }

  async #applySet(wanted: Wanted): Promise<InventoryEntry[]> {
    const [set, io] = [this.#set(), this.#io()];
    return (await createUnread(this.#run, set, wanted, io)) ?? applySet(set, wanted, io);
  }

  #isHere({ cluster }: InventoryEntry): boolean {
    return cluster === this.#run.host.cluster.name;
  }

  get #crossNamespace(): InventoryEntry[] {
    return this.inventory.filter(
      (entry) => !entry.patch && isCrossNamespace(this.primary.live, entry),
    );
  }

  #set(): ChildSet {
    const { host, controller, fieldManager, rivals, isUnsettled } = this.#run;
    const { live: owner } = this.primary;
    const cluster = host.cluster.name;
    const self = entryFor(cluster, owner, true);
    const presumed = this.#presumesSelf && kindFor(controller, self) ? [self] : [];
    return {
      cluster,
      owner,
      fieldManager,
      rivals,
      policy: controller,
      isUnsettled,
      namesakeKind: this.#namesakeKind,
      inventory: [...this.inventory, ...presumed],
    };
  }

  /**
   * A patch of the object itself needs no record to be found again, unless the client may apply to
   * it too, under the same field manager.
   */
  get #presumesSelf(): boolean {
    const { kind, writes = [] } = this.#run.controller;
    return !writes.some((permit) => sameKind(permit.kind, kind) && permit.verbs.includes('apply'));
  }

  /** What the client writes is no child, but could not be told from one. */
  get #namesakeKind(): Kind | undefined {
    const { kind, owns: [first] = [], writes = [] } = this.#run.controller;
    const isNew = this.inventory.length === 0 && ownCondition(this.primary)?.status !== 'True';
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
    const { live } = this.primary;
    return sameKind(kind, live) && refText(ref) === refText(live.metadata);
  }

  #io(): SetIo {
    const { kube, objects } = this.#run;
    return {
      kube,
      read: (kind, ref) =>
        this.#isSelf(kind, ref) ? Promise.resolve(this.primary.live) : objects.child(kind, ref),
      changed: (change) => this.#changed(change),
      saveInventory: async (inventory) => {
        this.inventory = this.#withoutSelf(inventory);
        await this.settleFinalizer();
        await writeStatus(this.primary, kube, { result: applying, inventory: this.inventory });
      },
    };
  }

  async #changed({ action, kind, object }: ChildChange): Promise<void> {
    const { objects, audit, events } = this.#run;
    if (this.#isSelf(kind, object.metadata)) this.primary.advance(object);
    else
      await objects.childWritten(kind, object.metadata, action === 'Deleted' ? undefined : object);
    audit.wrote(action, object);
    events.push({ type: 'Normal', reason: action, message: `${action} ${objectText(object)}` });
  }
}
