import { isDeepStrictEqual } from 'node:util';
import { succeeded, type Result } from '../../shared/kit/conditions.ts';
import type { AnyShare } from '../../shared/kit/controller.ts';
import { RetryableError } from '../../shared/kit/errors.ts';
import { placementsIn, type PlacementStatus } from '../../shared/kit/placement-status.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import type { Live } from '../../shared/kube/objects.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import type { ObjectReader } from '../../shared/runtime/dependencies/object-reader.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import { receiptsTopic } from '../../shared/runtime/dependencies/topics.ts';
import { resultOfError } from '../../shared/runtime/failure.ts';
import { rerun } from '../../shared/runtime/reconcile/dry-run.ts';
import type { Ending } from '../../shared/runtime/reconcile/lifecycle.ts';
import type { PassRequest } from '../../shared/runtime/reconcile/reconcile.ts';
import type { Audit } from '../../shared/runtime/reporting/audit.ts';
import { silentLog } from '../../shared/util/system.ts';
import { suspendedBy, suspensionOf } from '../rollout-policy/overrides.ts';
import type { Expiry } from './expiry.ts';
import { healthOf } from './health.ts';
import type { Hub } from './peers.ts';
import { place } from './placing.ts';
import { portionsOf } from './portions.ts';

export interface ShareParts {
  scope: Scope;
  request: PassRequest;
  reader: ReconcileKey;
  cache: ObjectReader;
  expiry: Expiry;
  audit: Audit;
  /** Of the cluster that gets the children. */
  kube: KubeClient;
  /** A write of an earlier pass may still land. */
  isUnsettled: boolean;
}

const settling: Result = {
  state: 'progressing',
  reason: 'Settling',
  message: 'A write of unknown outcome could still make a child, for up to two minutes.',
};

/**
 * One cluster's share of a hub's object, under that cluster's own queue. No child travels in a message or rests
 * in a status: the controller runs again, and its result counts if it is the one that the hub has recorded.
 */
export class Share {
  readonly #parts: ShareParts;
  readonly #hub: Hub;
  readonly #hubKube: KubeClient;
  /** The same object, as the hub's own passes know it. */
  readonly #atHome: ReconcileKey;

  constructor(parts: ShareParts, hub: Hub) {
    this.#parts = parts;
    this.#hub = hub;
    this.#hubKube = new KubeClient(hub.transport, parts.request.deadline.work);
    this.#atHome = { ...parts.reader, object: { ...parts.reader.object, hub: undefined } };
  }

  /** Returns nothing once the hub has nothing more for this cluster. It throws if the hub cannot be told. */
  async run(): Promise<Ending | undefined> {
    const { scope, request, expiry } = this.#parts;
    const due = await this.#due().catch((error: unknown) => unheard(error));
    if (!due || 'verdict' in due) return due;
    const { owner, status, shares } = due;
    if (shares[0]) await expiry.set(shares[0].expiresAt, status.inventory);
    const verdict = await this.#place(owner, shares, status).then(
      () => (this.#parts.isUnsettled && status.state === 'Removing' ? settling : succeeded),
      (error: unknown) => {
        const { work } = request.deadline;
        return resultOfError(work.aborted ? work.reason : error, true);
      },
    );
    if (verdict.state === 'ready' && shares.length === 0) await expiry.forget();
    else await expiry.saveUids(verdict.state === 'ready');
    await this.#report(scope.cluster.name, status, verdict);
    return verdict.state === 'ready' && status.digest === undefined ? undefined : { verdict };
  }

  async #place(
    owner: Live,
    shares: AnyShare[],
    { cluster, inventory }: PlacementStatus,
  ): Promise<void> {
    const { request, kube, cache, audit, expiry } = this.#parts;
    if (shares.length === 0) await expiry.withdraw();
    const saw = (live: Live): void => expiry.saw(live);
    await place({ ...request, cluster, owner, kube, cache, audit, saw }, shares, inventory);
  }

  async #due(): Promise<
    Ending | { owner: Live; status: PlacementStatus; shares: AnyShare[] } | undefined
  > {
    const { scope, request } = this.#parts;
    const { controller } = request.role;
    const owner = await this.#hubKube.get(controller.kind, request.key);
    const status =
      owner &&
      placementsIn(owner, controller.name).find(({ cluster }) => cluster === scope.cluster.name);
    if (!status?.request || !owner) return undefined;
    if (status.digest === undefined) return { owner, status, shares: [] };
    const { orders } = this.#hub.scope.cluster;
    const suspension = suspensionOf(orders) ?? suspensionOf(orders, this.#atHome.object);
    if (suspension)
      return { verdict: suspendedBy(suspension), after: scope.settings.orderRecheckSeconds };
    return { owner, status, shares: await this.#wanted(owner, status) };
  }

  async #wanted(owner: Live, { cluster, digest }: PlacementStatus): Promise<AnyShare[]> {
    const { role, deadline, peers } = this.#parts.request;
    const { scope } = this.#hub;
    const { outcome, ctx } = await rerun(role, owner, {
      scope: { ...scope, log: silentLog },
      kube: this.#hubKube,
      signal: deadline.work,
      health: async (name) => healthOf(scope, (await peers.asHub(scope).members()).get(name)),
    });
    const shares = portionsOf(owner, role.controller, outcome.remote ?? []).get(cluster)?.shares;
    if ((shares?.[0]?.expiresAt ?? Infinity) <= scope.clock.now())
      throw new RetryableError('Expired', 'The controller returns children whose time is up.');
    if (shares && ctx.digest(shares) === digest) return shares;
    throw new RetryableError(
      'Superseded',
      'The controller returns other children than the hub has recorded. If that lasts, keep clocks and randomness out of them.',
    );
  }

  /** By way of the ledger, as a hundred clusters that wrote one status would fight over it. */
  async #report(
    cluster: string,
    status: PlacementStatus,
    { state, reason, message }: Result,
  ): Promise<void> {
    const { ledger, post } = this.#hub.scope;
    const obstacle =
      state === 'ready' ? undefined : { reason, message, isFinal: state === 'stalled' };
    const stored = await ledger.receipt(this.#atHome, cluster);
    const isStored =
      stored?.request === status.request && isDeepStrictEqual(stored.obstacle, obstacle);
    const isShown =
      isDeepStrictEqual(status.obstacle, obstacle) && (status.state === 'Applied') === !obstacle;
    if (isStored && isShown && !this.#parts.request.interrupted) return;
    await ledger.putReceipt(this.#atHome, cluster, {
      request: status.request,
      ...(obstacle && { obstacle }),
    });
    await post.now([
      { v: 1, type: 'wake', ...this.#atHome, edge: { topic: receiptsTopic, variant: '' } },
    ]);
  }
}

/** For a share that no hub claims. An expiry still holds, and is forgotten once it has done its work. */
export async function unclaimed({ expiry, isUnsettled }: ShareParts): Promise<Ending | undefined> {
  if (!expiry.hasEnded) return undefined;
  if (isUnsettled) return { verdict: settling };
  await expiry.forget();
  return undefined;
}

/** Nothing wakes a share when the hub recovers, so even a failure that would be terminal is tried again. */
function unheard(error: unknown): Ending {
  return { verdict: { ...resultOfError(error, true), state: 'retrying' } };
}
