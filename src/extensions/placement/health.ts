// How a hub learns of its clusters without calling them: each heartbeat leaves a record.
import * as z from 'zod';
import type { ClusterHealth } from '../../shared/kit/context.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { KubeError } from '../../shared/kube/errors.ts';
import type { Wake } from '../../shared/messages/cluster-message.ts';
import { missing } from '../../shared/messages/key.ts';
import type { Batch } from '../../shared/runtime/batch.ts';
import { unread } from '../../shared/runtime/dependencies/records.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import type { Run } from '../../shared/runtime/reconcile/run.ts';
import { viaHost } from '../../shared/runtime/result.ts';
import { heartbeatLifeSeconds } from '../../shared/runtime/settings.ts';
import { digest } from '../../shared/util/digest.ts';
import { membersOf } from './peers.ts';
import { healthRecords, healthTopic, type HealthRecord } from './records.ts';

const Version = z.object({ gitVersion: z.string().max(128) });

/** Returns whether the cluster has come back. */
export async function recordHealth(
  { host, clusters }: Pick<Batch, 'host' | 'clusters'>,
  version: string | undefined,
): Promise<boolean> {
  const { name } = host.cluster;
  const records = healthRecords(clusters);
  const last = await records.get(name);
  const isReachable = version !== undefined;
  await records.put(name, { at: host.clock.now(), isReachable, version: version ?? last?.version });
  return isReachable && last?.isReachable === false;
}

export async function versionOf(kube: KubeClient): Promise<string | undefined> {
  try {
    return Version.safeParse(await kube.discover('/version', 'application/json')).data?.gitVersion;
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return undefined;
  }
}

export async function readHealth(run: Run, name: string): Promise<ClusterHealth | undefined> {
  const dependency = { topic: healthTopic, variant: digest(name) };
  await run.tracker.announce([dependency]);
  const read = (): Promise<HealthRecord | undefined> =>
    viaHost("read a cluster's health in the ledger", healthRecords(run.clusters).get(name));
  const health = (await membersOf(run)).has(name) ? judged(run.host, await read()) : undefined;
  run.tracker.saw(dependency, { version: versionText(health) });
  return health;
}

/** No event tells of a heartbeat that stays away, so the hub's own heartbeat looks. */
export async function wakeHealthReaders(batch: Batch): Promise<void> {
  const { host, clusters } = batch;
  const readers = await host.dependencies.all(healthTopic);
  if (readers.length === 0) return;
  const [members, records] = await Promise.all([membersOf(batch), healthRecords(clusters).all()]);
  const versions = new Map(
    Array.from(members.keys(), (name) => [
      digest(name),
      versionText(judged(host, records.get(name))),
    ]),
  );
  const wakes = readers.flatMap(({ key, variant, version: seen }): Wake[] => {
    const version = versions.get(variant) ?? missing;
    if ([version, unread].includes(seen)) return [];
    return [{ v: 1, type: 'wake', ...key, edge: { topic: healthTopic, variant, version } }];
  });
  await host.queue.add(wakes);
}

function judged({ clock, settings }: Host, record: HealthRecord | undefined): ClusterHealth {
  const age = clock.now() - (record?.at ?? -Infinity);
  const isHeartbeatCurrent = age <= heartbeatLifeSeconds(settings) * 1000;
  return {
    isHeartbeatCurrent,
    isReachable: isHeartbeatCurrent ? record?.isReachable : undefined,
    version: record?.version,
  };
}

const versionText = (health: ClusterHealth | undefined): string =>
  health ? digest(health) : missing;
