// The Secrets and ConfigMaps of one cluster that hold a source, and since when they have had its latest version.
import { inPlaceController } from '../../../controllers/external/adoption/predecessors.ts';
import { isCompanion } from '../../../controllers/external/generated/companion.ts';
import { configMapController, secretController } from '../../../controllers/external/index.ts';
import { locationsOn } from '../../../controllers/external/target/provenance.ts';
import { ConfigMap, Secret } from '../../../shared/kinds.ts';
import type { Kind } from '../../../shared/kube/kind.ts';
import type { LiveMeta } from '../../../shared/kube/objects.ts';
import type { Key } from '../../../shared/messages/key.ts';
import {
  childManagerOf,
  statusManagerOf,
} from '../../../shared/runtime/reconcile/field-managers.ts';
import { functionSettings } from '../../build/infrastructure.ts';
import type { UserCluster } from '../../migrate/cluster.ts';
import { targetOf } from '../readers.ts';
import { bareKey } from '../requests.ts';
import type { SummaryIn } from '../summaries.ts';
import { hasArrived, type Trace } from '../trace.ts';
import type { Target } from './uses.ts';

export interface TracedTarget extends Target {
  namespace: string;
  /** Why it may still hold an old version. */
  fault?: string;
}

export interface Holders {
  traces: readonly Trace[];
  /** Every object of the cluster that has a target. */
  summaries: readonly SummaryIn[];
  isSource(location: string): boolean;
  /** Whether the cluster may have had another version of the reader's source. */
  mayHaveMoved(trace: Trace): boolean;
  namespace: string | undefined;
}

const controllers = [secretController, configMapController, inPlaceController];

/** Status has the second in which a reconcile began, and is written only after the target. */
const landingMs = (functionSettings.timeoutSeconds + 1) * 1000;

const managersOf = (object: Key): string[] =>
  controllers.map((each) => childManagerOf(each, bareKey(object)));

const isOurs = (manager: string): boolean =>
  controllers.some((each) => manager.startsWith(`${statusManagerOf(each)}/`));

export async function targetsIn(cluster: UserCluster, holders: Holders): Promise<TracedTarget[]> {
  const { traces, summaries, namespace } = holders;
  const written = new Map<string, { kind: string; metadata: LiveMeta }>();
  for (const kind of [Secret, ConfigMap])
    for await (const metadata of writtenByUs(cluster, kind, namespace))
      written.set(`${metadata.namespace ?? ''}/${kind.kind}/${metadata.name}`, {
        kind: kind.kind,
        metadata,
      });
  const kept = new Set(
    summaries.flatMap((each) =>
      managersOf(each.object).map((manager) => `${targetOf(each) ?? ''} ${manager}`),
    ),
  );
  const orphans = [...written.values()].flatMap(({ kind, metadata }) => {
    const fault = orphanFault(
      metadata,
      (manager) => kept.has(`${kind}/${metadata.name} ${manager}`),
      holders,
    );
    const { name, namespace = '' } = metadata;
    return fault ? { kind, name, namespace, changedAt: Infinity, fault } : [];
  });
  const followed = traces.flatMap((each) =>
    each.target
      ? tracedBy(each, written.get(`${each.namespace ?? ''}/${each.target}`)?.metadata, holders)
      : [],
  );
  return [...followed, ...orphans];
}

/** Only metadata is asked for. */
async function* writtenByUs(
  { kube }: UserCluster,
  kind: Kind,
  namespace: string | undefined,
): AsyncIterable<LiveMeta> {
  let token: string | undefined;
  do {
    const page = await kube.listMetadata(kind, { namespace, limit: 500, continue: token });
    for (const { metadata } of page.items)
      if (metadata.managedFields?.some(({ manager }) => isOurs(manager))) yield metadata;
    token = page.metadata.continue;
  } while (token);
}

function orphanFault(
  metadata: LiveMeta,
  isKept: (manager: string) => boolean,
  holders: Holders,
): string | undefined {
  if (isCompanion(metadata)) return undefined;
  const sources = (metadata.managedFields ?? [])
    .filter(({ manager }) => isOurs(manager) && !isKept(manager))
    .map(({ manager }) => locationsOn(metadata.annotations, manager));
  if (sources.some((each) => each?.some((location) => holders.isSource(location))))
    return 'It was made from the source, and nothing updates it any more.';
  return sources.includes(undefined)
    ? 'Nothing updates it any more, and it does not say what it was made from.'
    : undefined;
}

function tracedBy(trace: Trace, metadata: LiveMeta | undefined, holders: Holders): TracedTarget {
  const [kind = '', name = ''] = trace.target?.split('/') ?? [];
  const place = { kind, name, namespace: trace.namespace ?? '' };
  if (!hasArrived(trace))
    return {
      ...place,
      changedAt: Infinity,
      fault: `It may not have the store's latest version, because its ${trace.kind} is ${trace.state}.`,
    };
  return { ...place, ...timesOf(trace, metadata, holders.mayHaveMoved(trace)) };
}

const timeOf = (text = ''): number => Date.parse(text) || Infinity;

/** The last write is by the API server's clock, as a Pod's creation is. But it may have been for another key. */
function timesOf(
  trace: Trace,
  metadata: LiveMeta | undefined,
  mayHaveMoved: boolean,
): Pick<Target, 'changedAt' | 'unchangedSince'> {
  const managers = managersOf(trace);
  const writtenAt = timeOf(
    metadata?.managedFields?.find(({ manager }) => managers.includes(manager))?.time,
  );
  const changedAt = Math.min(writtenAt, Math.min(timeOf(trace.since), Date.now()) + landingMs);
  const isUnchanged = writtenAt === timeOf(metadata?.creationTimestamp);
  // These times have whole seconds, so only the history tells that no version came within the first.
  return {
    changedAt,
    unchangedSince: isUnchanged ? writtenAt + (mayHaveMoved ? 1000 : 0) : undefined,
  };
}
