import { entryId, type InventoryEntry } from '../../shared/apply/inventory.ts';
import type { AnyShare } from '../../shared/kit/controller.ts';
import { TerminalError } from '../../shared/kit/errors.ts';
import { placementsIn, type PlacementStatus } from '../../shared/kit/placement-status.ts';
import { keyOf } from '../../shared/messages/key.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import type { Acknowledgement } from '../../shared/runtime/dependencies/records.ts';
import { withLedger } from '../../shared/runtime/failure.ts';
import type { PassContext } from '../../shared/runtime/reconcile/context.ts';
import type { Primary } from '../../shared/runtime/reconcile/primary.ts';
import type { Note } from '../../shared/runtime/reporting/events.ts';
import type { Peers } from './peers.ts';
import { portionsOf, type Portion } from './portions.ts';

export interface DistributionParts {
  scope: Scope;
  peers: Peers;
  subject: Primary;
  ctx: PassContext;
  note(note: Note): void;
}

/** Names clusters that have left the registry for good, and so will never confirm a removal. */
export const abandonAnnotation = 'outrigger.dev/abandon';

/**
 * A hub's side of one controller's children in other clusters. It calls none of them: it lists in status what
 * each is to have, and strikes off what each has confirmed as gone.
 */
export class Distribution {
  readonly #parts: DistributionParts;
  readonly #before: Map<string, PlacementStatus>;

  constructor(parts: DistributionParts) {
    const { live, role } = parts.subject;
    this.#parts = parts;
    this.#before = new Map(
      placementsIn(live, role.controller.name).map((each) => [each.cluster, each]),
    );
  }

  async plan(remote: readonly AnyShare[] | undefined): Promise<PlacementStatus[]> {
    const { scope, peers, subject } = this.#parts;
    const { controller } = subject.role;
    if (!remote && this.#before.size > 0) {
      const message =
        'What the controller returned has no `remote`. To have none, return an empty list.';
      throw new TerminalError('InvalidOutcome', message);
    }
    const portions = portionsOf(subject.live, controller, remote ?? []);
    const names = [...new Set([...this.#before.keys(), ...portions.keys()])].sort();
    if (names.length === 0) return [];

    const reader = {
      controller: controller.name,
      object: keyOf(controller.kind, subject.live.metadata),
    };
    const [members, receipts] = await Promise.all([
      peers.members(),
      withLedger('read the receipts', () => scope.ledger.receipts(reader)),
    ]);
    const shares = names.map(async (name) =>
      members.has(name)
        ? this.#registered(name, portions.get(name), receipts)
        : this.#unregistered(name, portions.get(name)),
    );
    return (await Promise.all(shares)).flatMap((share) => share ?? []);
  }

  /** Whether the pass has made a request that its cluster cannot have heard of. */
  isNew({ cluster, request }: PlacementStatus): boolean {
    return this.#before.get(cluster)?.request !== request;
  }

  #registered(
    cluster: string,
    portion: Portion | undefined,
    receipts: Acknowledgement[],
  ): PlacementStatus | undefined {
    const before = this.#before.get(cluster);
    if (!portion && before?.inventory.length === 0) return undefined;
    const wanted = portion?.entries ?? [];
    const digest = portion && this.#parts.ctx.digest(portion.shares);
    if (!before?.request || before.digest !== digest)
      return this.#requested(cluster, wanted, digest);
    const receipt = receipts.find(({ request }) => request === before.request);
    return receipt ? this.#answered(before, receipt, wanted) : before;
  }

  #requested(
    cluster: string,
    wanted: InventoryEntry[],
    digest: string | undefined,
  ): PlacementStatus {
    const inventory = union(this.#before.get(cluster)?.inventory ?? [], wanted);
    const state = inventory.length > wanted.length ? 'Removing' : 'Applying';
    return { cluster, state, request: this.#parts.scope.random.id(), digest, inventory };
  }

  #answered(
    before: PlacementStatus,
    { obstacle }: Acknowledgement,
    wanted: InventoryEntry[],
  ): PlacementStatus | undefined {
    const { cluster, state, digest } = before;
    if (obstacle) return { ...before, state: state === 'Applied' ? 'Applying' : state, obstacle };
    const reason = digest === undefined ? 'Removed' : 'Applied';
    if (state !== 'Applied')
      this.#parts.note({ type: 'Normal', reason, message: `${reason} the children in ${cluster}` });
    if (digest === undefined) return undefined;
    return { ...before, state: 'Applied', obstacle: undefined, inventory: union([], wanted) };
  }

  /** Nothing is listed for such a cluster, so a misspelt name blocks no deletion. */
  async #unregistered(
    cluster: string,
    portion: Portion | undefined,
  ): Promise<PlacementStatus | undefined> {
    const { ctx, subject } = this.#parts;
    const abandoned = subject.live.metadata.annotations?.[abandonAnnotation]?.split(',') ?? [];
    const isAbandoned = abandoned.some((name) => name.trim() === cluster);
    const inventory = isAbandoned ? [] : (this.#before.get(cluster)?.inventory ?? []);
    if (!portion && inventory.length === 0) return undefined;
    // For the edge, by which its registration wakes the object.
    await ctx.health(cluster);
    const mend = portion
      ? ''
      : ` If it is gone for good, annotate this ${abandonAnnotation}=${cluster}.`;
    const obstacle = {
      reason: 'NotRegistered',
      message: `The cell has no such cluster.${mend}`,
      isFinal: true,
    };
    return { cluster, state: portion ? 'Applying' : 'Removing', obstacle, request: '', inventory };
  }
}

function union(
  some: readonly InventoryEntry[],
  others: readonly InventoryEntry[],
): InventoryEntry[] {
  const byId = new Map([...some, ...others].map((entry) => [entryId(entry), entry]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}
