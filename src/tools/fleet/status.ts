import type { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { Lease } from '../../shared/kube/built-in.ts';
import type { UserCluster } from '../migrate/cluster.ts';
import type { Entry } from './cell.ts';
import type { Fleet } from './fleet.ts';
import { listServed, objectStatusOf, type ObjectStatus } from './objects.ts';

export interface Heartbeat {
  time: string;
  /** The next should have come by now. */
  isLate: boolean;
}

/** The CLI's JSON, so fields may only be added. What could not be asked is left out. */
export interface ClusterStatus extends Pick<Overrides, 'holds' | 'suspensions'> {
  cluster: string;
  /** Null if there has been none. */
  heartbeat?: Heartbeat | null;
  backlog?: number;
  deadLetters?: number;
  objects?: Record<'ready' | 'failing' | 'pending', number>;
  propagationDelay?: number;
  areDeletionsStopped?: boolean;
}

export interface CellStatus {
  cell: string;
  clusters: ClusterStatus[];
  notify: Record<'backlog' | 'deadLetters', number>;
}

export async function statusOf(fleet: Fleet): Promise<CellStatus> {
  const { cell } = fleet;
  const { name, notifyQueueUrl, notifyDeadLetterUrl } = cell.description;
  const [inside, outside, backlog, deadLetters] = await Promise.all([
    inspect(fleet),
    fleet.each(async (entry) => {
      const [backlog, deadLetters, areDeletionsStopped] = await Promise.all([
        cell.depthOf(entry.queue.url),
        cell.depthOf(entry.queue.deadLetterUrl),
        isStopped(fleet, entry),
      ]);
      return [{ cluster: entry.name, backlog, deadLetters, areDeletionsStopped }];
    }),
    cell.depthOf(notifyQueueUrl),
    cell.depthOf(notifyDeadLetterUrl),
  ]);
  const clusters = fleet.entries.map(({ name: cluster, propagationDelay, orders }) => {
    const isIts = (part: { cluster: string }): boolean => part.cluster === cluster;
    const seen = inside.find(isIts);
    return {
      cluster,
      ...(seen && { heartbeat: seen.heartbeat, objects: countsOf(seen.objects) }),
      ...outside.find(isIts),
      propagationDelay,
      holds: orders.holds,
      suspensions: orders.suspensions,
    };
  });
  return { cell: name, clusters, notify: { backlog, deadLetters } };
}

function countsOf(objects: ObjectStatus[]): ClusterStatus['objects'] {
  const count = (ready: string): number => objects.filter((each) => each.ready === ready).length;
  return { ready: count('True'), failing: count('False'), pending: count('Unknown') };
}

export async function isStopped({ cell }: Fleet, entry: Entry): Promise<boolean> {
  const deletions = await cell.deletions(entry);
  return (
    deletions?.isStopped === true && deletions.approval >= (entry.orders.approval?.number ?? 0)
  );
}

/** What a cluster's API server shows. */
export interface Inspection {
  cluster: string;
  heartbeat: Heartbeat | null;
  objects: ObjectStatus[];
}

export function inspect(fleet: Fleet, among = fleet.entries): Promise<Inspection[]> {
  return fleet.ask(async (cluster, entry) => {
    const [heartbeat, all] = await Promise.all([
      heartbeatOf(cluster, entry),
      listServed(cluster, fleet.options.namespace),
    ]);
    const objects = all.map((live) => objectStatusOf(entry.name, live));
    return [{ cluster: entry.name, heartbeat, objects }];
  }, among);
}

async function heartbeatOf(cluster: UserCluster, { lease }: Entry): Promise<Heartbeat | null> {
  const { renewTime, leaseDurationSeconds = 0 } = (await cluster.get(Lease, lease))?.spec ?? {};
  if (!renewTime) return null;
  const time = new Date(renewTime);
  // A Lease lasts for three heartbeats.
  return {
    time: time.toISOString(),
    isLate: Date.now() - time.getTime() > (leaseDurationSeconds * 1000 * 2) / 3,
  };
}

export function isWell({
  heartbeat,
  deadLetters,
  objects,
  areDeletionsStopped,
}: ClusterStatus): boolean {
  return heartbeat?.isLate === false && !deadLetters && !objects?.failing && !areDeletionsStopped;
}
