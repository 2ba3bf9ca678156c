// How a hub learns of its clusters without calling them: each heartbeat leaves a pulse in the ledger.
import * as z from 'zod';
import { digest } from '../../shared/util/digest.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { KubeError } from '../../shared/kube/errors.ts';
import type { Wake } from '../../shared/messages/cluster-message.ts';
import { missing } from '../../shared/messages/key.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import type { ClusterHealth } from '../../shared/kit/context.ts';
import { withLedger } from '../../shared/runtime/failure.ts';
import { unread, type HealthRecord } from '../../shared/runtime/dependencies/records.ts';
import type { DependencyTracker } from '../../shared/runtime/dependencies/tracker.ts';
import { heartbeatLifeSeconds } from '../../shared/runtime/settings.ts';
import { fleetTopic } from '../../shared/runtime/dependencies/topics.ts';
import type { Peers } from './peers.ts';

const Version = z.object({ gitVersion: z.string().max(128) });

/** Returns whether the cluster has come back. */
export async function takePulse({ ledger, clock }: Scope, kube: KubeClient): Promise<boolean> {
  const [last, version] = await Promise.all([ledger.pulse(), versionOf(kube)]);
  const isReachable = version !== undefined;
  await ledger.putPulse({ at: clock.now(), isReachable, version: version ?? last?.version });
  return isReachable && last?.isReachable === false;
}

async function versionOf(kube: KubeClient): Promise<string | undefined> {
  try {
    return Version.safeParse(await kube.discover('/version', 'application/json')).data?.gitVersion;
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return undefined;
  }
}

export async function healthOf(
  hub: Scope,
  member: Scope | undefined,
): Promise<ClusterHealth | undefined> {
  return member && judged(hub, await withLedger('read a pulse', () => member.ledger.pulse()));
}

export async function readHealth(
  { scope, peers, reads }: { scope: Scope; peers: Peers; reads: DependencyTracker },
  name: string,
): Promise<ClusterHealth | undefined> {
  const dependency = { topic: fleetTopic, variant: digest(name) };
  await reads.announce([dependency]);
  const health = await healthOf(scope, (await peers.members()).get(name));
  reads.saw(dependency, versionText(health));
  return health;
}

/** No event tells of a heartbeat that stays away, so the hub's own heartbeat looks. */
export async function wakeHealthReaders(scope: Scope, peers: Peers): Promise<void> {
  const edges = await scope.ledger.allEdges(fleetTopic);
  if (edges.length === 0) return;
  const [members, pulses] = await Promise.all([peers.members(), scope.ledger.pulses()]);
  const versions = new Map(
    Array.from(members.keys(), (name) => [
      digest(name),
      versionText(judged(scope, pulses.get(name))),
    ]),
  );
  const wakes = edges.flatMap(({ reader, variant, version: seen }): Wake[] => {
    const version = versions.get(variant) ?? missing;
    if ([version, unread].includes(seen)) return [];
    return [{ v: 1, type: 'wake', ...reader, edge: { topic: fleetTopic, variant, version } }];
  });
  await scope.post.now(wakes);
}

function judged({ clock, settings }: Scope, pulse: HealthRecord | undefined): ClusterHealth {
  const age = clock.now() - (pulse?.at ?? -Infinity);
  const isHeartbeatCurrent = age <= heartbeatLifeSeconds(settings) * 1000;
  return {
    isHeartbeatCurrent,
    isReachable: isHeartbeatCurrent ? pulse?.isReachable : undefined,
    version: pulse?.version,
  };
}

const versionText = (health: ClusterHealth | undefined): string =>
  health ? digest(health) : missing;
