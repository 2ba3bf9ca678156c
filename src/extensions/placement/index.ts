import type { App } from '../../shared/kit/declarations.ts';
import type { Extension } from '../../shared/runtime/extension.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { readHealth, versionOf, wakeHealthReaders } from './health.ts';
import { HubHooks } from './hub.ts';
import { hubsInReach } from './hubs-in-reach.ts';
import type { Hubs } from './hubs.ts';
import { reconcilePlacement } from './member.ts';
import { wakeExpiring, wakePlacements } from './wakes.ts';

/**
 * Lets a hub's object have children in other clusters. A placement is what one controller wants of one
 * such object in one cluster. The hub lists it in status (hub.ts), and the cluster applies it and
 * acknowledges that (member.ts).
 */
export function placement(hubs: Hubs = hubsInReach): Extension {
  return {
    health: readHealth,

    onReconcile: (run) =>
      run.key.object.hub ? { reconcile: () => reconcilePlacement(run, hubs) } : new HubHooks(run),

    async onMessage(batch, message) {
      if (message.type === 'list-shares') await wakePlacements(batch, message);
      if (message.type === 'resync' && !message.kind && hasHubControllers(batch.app))
        await finishAll([hubs.resync(batch), wakeExpiring(batch.host)]);
    },

    async onHeartbeat(batch) {
      if (!hasHubControllers(batch.app)) return;
      await hubs.report(batch, await versionOf(batch.kube));
      if (batch.host.cluster.hub) await wakeHealthReaders(batch);
    },
  };
}

const hasHubControllers = ({ controllers }: App): boolean => controllers.some(({ hub }) => hub);
