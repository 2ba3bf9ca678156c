import type { App } from '../../shared/kit/declarations.ts';
import type { Extension } from '../../shared/runtime/extension.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { readHealth, recordHealth, wakeHealthReaders } from './health.ts';
import { HubHooks } from './hub.ts';
import { reconcilePlacement } from './member.ts';
import { resyncPlacements, wakeExpiring, wakePlacements } from './wakes.ts';

/**
 * Lets a hub's object have children in other clusters. A placement is what one controller wants of one
 * such object in one cluster. The hub lists it in status (hub.ts), and the cluster applies it and
 * acknowledges that (member.ts).
 */
export const placement: Extension = {
  health: readHealth,

  onReconcile(run) {
    const { hub } = run.key.object;
    return hub ? { reconcile: () => reconcilePlacement(run, hub) } : new HubHooks(run);
  },

  async onMessage(batch, message) {
    if (message.type === 'list-shares') await wakePlacements(batch, message);
    if (message.type === 'resync' && !message.kind && hasHubControllers(batch.app))
      await finishAll([resyncPlacements(batch), wakeExpiring(batch.host)]);
  },

  async onHeartbeat(batch) {
    if (!hasHubControllers(batch.app)) return;
    // A cluster that is back need not wait out its back-off: a placement may be the end of somebody's access.
    if (await recordHealth(batch)) await resyncPlacements(batch);
    if (batch.host.cluster.hub) await wakeHealthReaders(batch);
  },
};

const hasHubControllers = ({ controllers }: App): boolean => controllers.some(({ hub }) => hub);
