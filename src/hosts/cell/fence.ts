// Keeps a cell's functions from serving a cluster whose Lease a process has taken.
import type { Lease } from '../../shared/kube/built-in.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { KubeError, otherHolder } from '../../shared/kube/errors.ts';
import type { Live } from '../../shared/kube/objects.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import { publishesAnnotation } from '../../shared/messages/interest.ts';
import {
  cellHolder,
  claimLease,
  getLease,
  microTime,
  processHostOf,
} from '../../shared/messages/lease.ts';
import { interestPublisher } from '../../shared/runtime/dependencies/interest.ts';
import type { ClusterLease, Host, ServedCluster } from '../../shared/runtime/ports.ts';
import { isLostRace } from '../../shared/runtime/result.ts';
import type { Deadline } from '../../shared/runtime/scheduling/deadline.ts';
import { heartbeatLifeSeconds } from '../../shared/runtime/settings.ts';
import { invocationSeconds } from './queues.ts';

/** How long a look at the Lease is believed. */
const lookSeconds = 5;

/** After this long, no function can still be writing that had seen the Lease as its own. */
export const handoverSeconds = lookSeconds + invocationSeconds;

const mostRaces = 5;

/** Lets a write through only once `check` has passed. */
export function fenced(transport: Transport, check: () => unknown): Transport {
  const guarded: Transport = async (request, signal) => {
    if (request.method !== 'GET') await check();
    return transport(request, signal);
  };
  guarded.address = transport.address;
  return guarded;
}

/** The write was never sent, so it counts as refused. */
export function notTheHolder(): KubeError {
  const error = new KubeError(otherHolder);
  return Object.assign(error, { status: 423 });
}

interface Look {
  at: number;
  lease: Promise<Live<Lease> | undefined>;
  isFenced: boolean;
}

/** One process's knowledge of the clusters' Leases. */
export class Fence {
  readonly #looks = new Map<string, Look>();

  /**
   * For one batch. Its reads do not wait for the look at the Lease, so that costs no time.
   * `takeBack` runs before the cell takes the Lease from a process that has gone.
   */
  around(
    host: Host,
    transport: Transport,
    deadline: Deadline,
    takeBack?: () => Promise<void>,
  ): ServedCluster {
    const { name } = host.cluster;
    const kube = new KubeClient(transport, deadline.report);
    const wasFenced = this.#looks.get(name)?.isFenced === true;
    const look = (): Look['lease'] => this.#look(host, kube);
    const first = look();
    const check = async (): Promise<void> => {
      const lease = await first.catch(look);
      // A batch from before the cell took the Lease back may lack the holds that came with it.
      const isOutdated = Date.parse(lease?.spec?.acquireTime ?? '') > deadline.startedAt;
      if (processHostOf(lease) !== undefined || isOutdated) throw notTheHolder();
    };
    const lease: ClusterLease = {
      rival: async () => (wasFenced ? processHostOf(await first) : undefined),
      renew: async () => {
        const renewed = await renew(host, kube, takeBack);
        if (wasFenced || !renewed) this.#looks.set(name, { at: 0, lease: first, isFenced: true });
        return renewed?.metadata;
      },
      publishInterest: interestPublisher(host, kube),
    };
    return { host, transport: fenced(transport, check), lease };
  }

  #look({ cluster, clock }: Host, kube: KubeClient): Look['lease'] {
    const last = this.#looks.get(cluster.name);
    if (last && !last.isFenced && clock.now() < last.at + lookSeconds * 1000) return last.lease;
    const at = clock.now();
    const lease = getLease(kube, cluster.lease);
    // Only an answer is kept, as a call ends with the invocation that made it.
    lease.then(
      (live) =>
        this.#looks.set(cluster.name, { at, lease, isFenced: processHostOf(live) !== undefined }),
      () => undefined,
    );
    return lease;
  }
}

/** Nothing, if a process holds the Lease. */
async function renew(
  host: Host,
  kube: KubeClient,
  takeBack: (() => Promise<void>) | undefined,
  race = 1,
): Promise<Live<Lease> | undefined> {
  const { cluster, clock, settings } = host;
  const last = await getLease(kube, cluster.lease);
  let acquireTime = last?.spec?.acquireTime;
  if (last && processHostOf(last) !== undefined) {
    if (!isAbandoned(last, clock.now())) return undefined;
    await takeBack?.();
    await host.dependencies.invalidate();
    acquireTime = microTime(clock.now());
  }
  const spec = {
    holderIdentity: cellHolder,
    leaseDurationSeconds: Math.ceil(heartbeatLifeSeconds(settings)),
    acquireTime,
    renewTime: microTime(clock.now()),
  };
  const annotations = { [publishesAnnotation]: 'true' };
  return claimLease(kube, cluster.lease, last, { annotations, spec }).catch((error: unknown) => {
    if (!isLostRace(error) || race === mostRaces) throw error;
    return renew(host, kube, takeBack, race + 1);
  });
}

/** Twice its duration leaves a second replica time to take it, and allows for clocks that differ. */
function isAbandoned({ spec = {} }: Lease, now: number): boolean {
  const { renewTime = '', leaseDurationSeconds = 0 } = spec;
  return !(now < Date.parse(renewTime) + 2 * leaseDurationSeconds * 1000);
}
