// The objects of a fleet's clusters: from each API server or, for a worker, from what it has reported.
import { summariesOf, type WorkerStatus } from '../../hosts/gateway/records.ts';
import { Lease } from '../../shared/kube/built-in.ts';
import type { Resource } from '../../shared/kube/kind.ts';
import { isOfKind } from '../../shared/messages/key.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { InputError } from '../generate/errors.ts';
import { hasWorker, type CellEntry } from './cell-entry.ts';
import type { Entry } from './entry.ts';
import type { Fleet } from './fleet.ts';
import { listServed } from './objects.ts';
import { Summary, summaryOf, type ObjectStatus } from './summary.ts';

export type SummaryIn = Summary & { object: ObjectStatus };

export interface Query {
  /** Default: all that the app defines, and ESO's that are served in place. */
  kinds?: readonly Resource[];
  namespace?: string;
}

export interface Heartbeat {
  time: string;
  /** The next should have come by now. */
  isLate: boolean;
}

export async function summariesIn(fleet: Fleet, entry: Entry, query: Query): Promise<SummaryIn[]> {
  const summaries =
    (hasWorker(entry) && (await reported(fleet, entry, query))) ||
    (await listServed(await fleet.reach(entry), query.namespace, query.kinds)).map(summaryOf);
  return summaries.map((each) => ({ ...each, object: { cluster: entry.name, ...each.object } }));
}

/** Null if there has been none. A worker's counts only if it has reached the cell. */
export async function heartbeatOf(fleet: Fleet, entry: Entry): Promise<Heartbeat | null> {
  if (hasWorker(entry)) return heartbeatIn(await entry.workerStatus());
  const lease = await (await fleet.reach(entry)).get(Lease, entry.lease);
  const { renewTime, leaseDurationSeconds = 0 } = lease?.spec ?? {};
  return renewTime ? heartbeatAt(Date.parse(renewTime), leaseDurationSeconds) : null;
}

const heartbeatIn = (status: WorkerStatus | undefined): Heartbeat | null =>
  status?.heartbeat ? heartbeatAt(status.heartbeat.at, status.heartbeat.lifeSeconds) : null;

/** One counts for as long as three take. */
function heartbeatAt(time: number, lifeSeconds: number): Heartbeat {
  return {
    time: new Date(time).toISOString(),
    isLate: Date.now() - time > (lifeSeconds * 1000 * 2) / 3,
  };
}

/** Nothing, if the report cannot be trusted and the API server can be asked in its place. */
async function reported(
  fleet: Fleet,
  entry: CellEntry,
  { kinds, namespace }: Query,
): Promise<Summary[] | undefined> {
  const status = await entry.workerStatus();
  const heartbeat = heartbeatIn(status);
  if (!status?.isComplete || heartbeat?.isLate !== false) {
    if (await fleet.hasContext(entry)) return undefined;
    throw new InputError(
      heartbeat?.isLate === false
        ? 'Its worker has not reported all its objects yet.'
        : `Its worker has not reported${heartbeat ? ` since ${heartbeat.time}` : ''}. Run: outrigger doctor`,
    );
  }
  const stored = await entry.read((ledger) => summariesOf(ledger, status.epoch).all());
  return [...stored.values()]
    .flatMap(({ text }) => Summary.safeParse(jsonOf(text)).data ?? [])
    .filter(({ object }) => !namespace || object.namespace === namespace)
    .filter(({ object }) => kinds?.some((kind) => isOfKind(object, kind)) ?? true);
}
