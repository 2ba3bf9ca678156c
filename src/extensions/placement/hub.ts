import { entryId, type InventoryEntry } from '../../shared/apply/inventory.ts';
import type { AnyOutcome, AnyShare } from '../../shared/kit/controller.ts';
import { TerminalError, type Live } from '../../shared/index.ts';
import { placementsIn, type PlacementStatus } from '../../shared/kit/placement-status.ts';
import type { ReconcileHooks } from '../../shared/runtime/extension.ts';
import type { Reconcile } from '../../shared/runtime/reconcile/run.ts';
import { viaHost, type StatusUpdate } from '../../shared/runtime/result.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { readHealth } from './health.ts';
import { membersOf } from './peers.ts';
import { wantedByCluster, type WantedInCluster } from './portions.ts';
import {
  acknowledgementsOf,
  acknowledgementsTopic,
  requestsTopic,
  type Acknowledgement,
} from './records.ts';
import { withPlacements } from './result.ts';
import { placementWake } from './wakes.ts';

/** Names clusters that have left the registry for good, and so will never confirm a removal. */
export const abandonAnnotation = 'outrigger.dev/abandon';

/**
 * A hub's side of one controller's children in other clusters. It calls none of them: it lists in status what
 * each is to have, and strikes off what each has confirmed as gone.
 */
export class HubHooks implements ReconcileHooks {
  readonly #run: Reconcile;
  #before = new Map<string, PlacementStatus>();
  #planned: PlacementStatus[] = [];

  constructor(run: Reconcile) {
    this.#run = run;
  }

  beforeController(): void {
    const { controller, host } = this.#run;
    if (!controller.hub || host.cluster.hub) return;
    const message = `This kind takes effect only in a hub, and ${host.cluster.name} is not a hub. Create the object in the hub.`;
    throw new TerminalError('NotAHub', message);
  }

  needsFinalizer(live: Live): boolean {
    return this.#planned.length + this.#listedIn(live).length > 0;
  }

  async beforeStatus(
    live: Live,
    { remote }: AnyOutcome,
    update: StatusUpdate,
  ): Promise<StatusUpdate> {
    this.#before = new Map(this.#listedIn(live).map((each) => [each.cluster, each]));
    this.#planned = await this.#plan(live, remote);
    const result = withPlacements(update.result, this.#planned);
    return { ...update, result, remote: this.#planned };
  }

  onFailure(live: Live): void {
    const { clock, settings } = this.#run.host;
    this.#planned = [];
    // The time that the controller would have asked for is not known, and may be when access expires.
    if (this.needsFinalizer(live))
      this.#run.requeueBy(clock.now() + settings.orderRecheckSeconds * 1000);
  }

  /** Has clusters act on what status now lists for them. */
  async afterReconcile(): Promise<void> {
    const run = this.#run;
    const asked = this.#planned.filter((each) =>
      haveAllHeard(run)
        ? this.#before.get(each.cluster)?.request !== each.request
        : each.state !== 'Applied',
    );
    if (asked.length === 0) return;
    const members = await membersOf(run);
    const wake = {
      ...placementWake(run.host, run.key),
      edge: { topic: requestsTopic, variant: '' },
    };
    await finishAll(asked.flatMap(({ cluster }) => members.get(cluster)?.queue.add([wake]) ?? []));
  }

  #listedIn(live: Live): PlacementStatus[] {
    return placementsIn(live, this.#run.controller.name);
  }

  async #plan(live: Live, remote: readonly AnyShare[] | undefined): Promise<PlacementStatus[]> {
    const { host, controller, key } = this.#run;
    if (!remote && this.#before.size > 0) {
      const message =
        'What the controller returned has no `remote`. To have none, return an empty list.';
      throw new TerminalError('InvalidOutcome', message);
    }
    const wanted = wantedByCluster(live, controller, remote ?? []);
    const names = [...new Set([...this.#before.keys(), ...wanted.keys()])].sort();
    if (names.length === 0) return [];

    const [members, acknowledgements] = await Promise.all([
      membersOf(this.#run),
      viaHost('read the acknowledgements in the ledger', acknowledgementsOf(host, key).all()),
    ]);
    const placements = names.map(async (name) =>
      members.has(name)
        ? this.#registered(name, wanted.get(name), acknowledgements.get(name))
        : this.#unregistered(live, name, wanted.has(name)),
    );
    return (await Promise.all(placements)).flatMap((each) => each ?? []);
  }

  #registered(
    cluster: string,
    wanted: WantedInCluster | undefined,
    acknowledgement: Acknowledgement | undefined,
  ): PlacementStatus | undefined {
    const before = this.#before.get(cluster);
    if (!wanted && before?.inventory.length === 0) return undefined;
    const [entries, digest] = wanted ? [wanted.entries, this.#run.digest(wanted.shares)] : [[]];
    if (before?.request && before.digest === digest) {
      return acknowledgement && answers(acknowledgement, before)
        ? this.#answered(before, acknowledgement, entries)
        : before;
    }
    return this.#requested(cluster, entries, digest);
  }

  #requested(
    cluster: string,
    entries: InventoryEntry[],
    digest: string | undefined,
  ): PlacementStatus {
    const inventory = union(this.#before.get(cluster)?.inventory ?? [], entries);
    const state = inventory.length > entries.length ? 'Removing' : 'Applying';
    return { cluster, state, request: this.#run.host.random.id(), digest, inventory };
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
      this.#run.events.push({
        type: 'Normal',
        reason,
        message: `${reason} the children in ${cluster}`,
      });
    if (digest === undefined) return undefined;
    return { ...before, state: 'Applied', obstacle: undefined, inventory: union([], wanted) };
  }

  /** Nothing is listed for such a cluster, so a misspelt name blocks no deletion. */
  async #unregistered(
    live: Live,
    cluster: string,
    isWanted: boolean,
  ): Promise<PlacementStatus | undefined> {
    const abandoned = live.metadata.annotations?.[abandonAnnotation]?.split(',') ?? [];
    const isAbandoned = abandoned.some((name) => name.trim() === cluster);
    const inventory = isAbandoned ? [] : (this.#before.get(cluster)?.inventory ?? []);
    if (!isWanted && inventory.length === 0) return undefined;
    // For the dependency, by which its registration wakes the object.
    await readHealth(this.#run, cluster);
    const fix = isWanted
      ? ''
      : ` If it is gone for good, annotate this object with ${abandonAnnotation}=${cluster}.`;
    const obstacle = {
      reason: 'NotRegistered',
      message: `The cell has no such cluster.${fix}`,
      isFinal: true,
    };
    return { cluster, state: isWanted ? 'Applying' : 'Removing', obstacle, request: '', inventory };
  }
}

/** If each acknowledgement asked all the others again, a hundred clusters would cost thousands of reconciles. */
export function haveAllHeard({ isUnsettled, wakeup: { last, causes } }: Reconcile): boolean {
  return (
    !isUnsettled && !last?.failures && causes.every((cause) => cause === acknowledgementsTopic)
  );
}

/** An acknowledgement of an earlier request says nothing of this one. */
export function answers({ request }: Acknowledgement, placement: PlacementStatus): boolean {
  return request === placement.request;
}

function union(
  some: readonly InventoryEntry[],
  others: readonly InventoryEntry[],
): InventoryEntry[] {
  const byId = new Map([...some, ...others].map((entry) => [entryId(entry), entry]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}
