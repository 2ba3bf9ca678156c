// From a source to its targets, and on to the Pods that may still use an old version. Pods are listed only here.
import pLimit from 'p-limit';
import { Pod } from '../../../shared/kinds.ts';
import { matchesGlob } from '../../../shared/util/glob.ts';
import type { UserCluster } from '../../migrate/cluster.ts';
import type { Entry } from '../entry.ts';
import type { Fleet } from '../fleet.ts';
import type { Reader } from '../readers.ts';
import { eventsAt } from '../rollout/history.ts';
import { readersOfSource, type SourceName } from '../rollout/sources.ts';
import { summariesIn } from '../summaries.ts';
import { syncKinds } from '../summary.ts';
import type { Trace } from '../trace.ts';
import { targetsIn, type TracedTarget } from './targets.ts';
import { oldUses, type Use } from './uses.ts';

/** A Pod, or a target, that may still have an old version. The CLI's JSON, so fields may only be added. */
export interface Holder {
  cluster: string;
  namespace: string;
  /** Such as `Secret/db`. */
  target: string;
  /** Absent if it is the target itself. */
  pod?: string;
  /** Such as `Job/migrate`. Absent for a bare Pod. */
  owner?: string;
  uses?: Use[];
  message?: string;
}

const isPattern = ({ source }: SourceName): boolean => source.includes('*');

/** A location has the store and its account before the key. */
export const isLocationOf = ({ source, backend }: SourceName, location: string): boolean =>
  location.startsWith(backend) &&
  [source, `*/${source.replace(/^\//, '')}`].some((pattern) => matchesGlob(pattern, location));

export function readersNamed(all: readonly Reader[], name: SourceName): Reader[] {
  if (!isPattern(name)) return readersOfSource(all, name);
  return all.filter(
    ({ source: { key, location } }) =>
      isLocationOf(name, location) ||
      (location.startsWith(name.backend) && matchesGlob(name.source, key)),
  );
}

/** Up to this many, each namespace is listed by itself. */
const fewNamespaces = 20;

export async function holdersIn(
  fleet: Fleet,
  name: SourceName,
  traces: readonly Trace[],
  among: Entry[],
): Promise<Holder[]> {
  const { namespace } = fleet.options;
  const locations = new Set(traces.map(({ location }) => location));
  const isSource = (location: string): boolean =>
    locations.has(location) || isLocationOf(name, location);
  const histories = await pLimit(10).map(locations, async (location) =>
    (await eventsAt(fleet, location)).flatMap(({ action, clusters }) =>
      action === 'Arrived' ? clusters.map((cluster) => `${cluster} ${location}`) : [],
    ),
  );
  const moved = new Set(histories.flat());
  return fleet.ask(async (entry) => {
    const cluster = await fleet.reach(entry);
    const targets = await targetsIn(cluster, {
      traces: traces.filter((each) => each.cluster === entry.name),
      summaries: await summariesIn(fleet, entry, { kinds: syncKinds, namespace }),
      ...{ isSource, namespace },
      mayHaveMoved: ({ location }) =>
        entry.host === 'standalone' || moved.has(`${entry.name} ${location}`),
    });
    const byNamespace = Map.groupBy(latestOfEach(targets), (each) => each.namespace);
    const pods = Map.groupBy(
      await podsIn(cluster, [...byNamespace.keys()]),
      (each) => each.metadata.namespace,
    );
    return [...byNamespace].flatMap(([name, own]) =>
      own.flatMap((target) => holdersOf(entry.name, target, pods.get(name) ?? [])),
    );
  }, among);
}

/** A target may have several of a pattern's sources. */
function latestOfEach(targets: readonly TracedTarget[]): TracedTarget[] {
  const inOrder = targets.toSorted(
    (a, b) => Number(a.changedAt > b.changedAt) - Number(a.changedAt < b.changedAt),
  );
  return [
    ...new Map(
      inOrder.map((each) => [`${each.namespace}/${each.kind}/${each.name}`, each]),
    ).values(),
  ];
}

async function podsIn({ kube }: UserCluster, namespaces: string[]): Promise<Pod[]> {
  const scopes = namespaces.length <= fewNamespaces ? namespaces : [undefined];
  const lists = await pLimit(5).map(scopes, (namespace) => kube.list(Pod, { namespace }));
  return lists.flat().map((live) => Pod.parse(live));
}

function holdersOf(cluster: string, target: TracedTarget, pods: readonly Pod[]): Holder[] {
  const common = { cluster, namespace: target.namespace, target: `${target.kind}/${target.name}` };
  const users = pods.flatMap((pod) => {
    const uses = oldUses(pod, target, Date.now());
    const owner = pod.metadata.ownerReferences?.find(({ controller }) => controller);
    return uses.length > 0
      ? { ...common, pod: pod.metadata.name, owner: owner && `${owner.kind}/${owner.name}`, uses }
      : [];
  });
  return [...(target.fault ? [{ ...common, message: target.fault }] : []), ...users];
}
