// The only ways to other clusters: any cluster may turn to a hub, and only a hub to the rest.
import type { Batch } from '../../shared/runtime/batch.ts';
import type { Clusters, Host } from '../../shared/runtime/ports.ts';
import { viaHost } from '../../shared/runtime/result.ts';

export type Hub = NonNullable<Awaited<ReturnType<Clusters['named']>>>;

export async function hubNamed(clusters: Clusters, name: string): Promise<Hub | undefined> {
  const found = await fromRegistry(clusters.named(name));
  return found?.host.cluster.hub ? found : undefined;
}

export async function hubsOf(clusters: Clusters): Promise<Host[]> {
  return (await fromRegistry(clusters.all())).filter(({ cluster }) => cluster.hub);
}

/** By name, and with the hub itself. A cluster that is no hub has none. */
export async function membersOf(hub: Pick<Batch, 'host' | 'clusters'>): Promise<Map<string, Host>> {
  const members = hub.host.cluster.hub ? await fromRegistry(hub.clusters.all()) : [];
  return new Map(members.map((member) => [member.cluster.name, member]));
}

function fromRegistry<T>(reading: Promise<T>): Promise<T> {
  return viaHost('read the registry', reading, 'RegistryUnavailable');
}
