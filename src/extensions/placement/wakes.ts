// What wakes a cluster's placements, besides their own children.
import { placementsIn } from '../../shared/kit/placement-status.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { distinctKinds, sameKind } from '../../shared/kube/kind.ts';
import type { ListShares, Wake } from '../../shared/messages/cluster-message.ts';
import { keyOf, groupKindOf } from '../../shared/messages/key.ts';
import type { Batch } from '../../shared/runtime/batch.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { hubsOf, membersOf } from './peers.ts';
import { expiriesOf } from './records.ts';

/** For the queue of a cluster that has a placement of one of the hub's keys. */
export function placementWake(hub: Host, { controller, object }: ReconcileKey): Wake {
  return { v: 1, type: 'wake', controller, object: { ...object, hub: hub.cluster.name } };
}

/** Only a hub can tell which placements a cluster has, and it does that under its own queue. */
export async function resyncPlacements({
  host,
  app,
  clusters,
}: Pick<Batch, 'host' | 'app' | 'clusters'>): Promise<void> {
  const kinds = distinctKinds(
    app.controllers.flatMap(({ hub, owns, kind }) => (hub && owns ? kind : [])),
  );
  if (kinds.length === 0) return;
  const messages = kinds.map((kind): ListShares => ({
    v: 1,
    type: 'list-shares',
    cluster: host.cluster.name,
    kind: groupKindOf(kind),
  }));
  await finishAll((await hubsOf(clusters)).map(({ queue }) => queue.add(messages)));
}

/** Their timers may have gone with the dependency index, and their hub may be down. */
export async function wakeExpiring(host: Host): Promise<void> {
  const expiries = [...(await expiriesOf(host).all()).values()];
  await host.queue.add(expiries.map(({ reader }) => ({ v: 1, type: 'wake', ...reader })));
}

/** Wakes one page of a cluster's placements. In a cluster that is no hub, it does nothing. */
export async function wakePlacements(batch: Batch, message: ListShares): Promise<void> {
  const { host, app, kube } = batch;
  const member = (await membersOf(batch)).get(message.cluster);
  const wanted = { apiVersion: `${message.kind.group}/`, kind: message.kind.kind };
  const controllers = app.controllers.filter(({ hub, kind }) => hub && sameKind(kind, wanted));
  const kind = controllers[0]?.kind;
  if (!member || !kind) return;
  const { checkPageSize: limit, resyncPauseSeconds } = host.settings;
  const goOn = (token: string | undefined): Promise<void> =>
    host.queue.addAfter(
      { ...message, continue: token, attempt: undefined, suspect: undefined },
      resyncPauseSeconds,
    );
  try {
    const { items, metadata } = await kube.page(kind, { limit, continue: message.continue });
    const keys = items.flatMap((live) =>
      controllers
        .filter(({ name }) =>
          placementsIn(live, name).some(({ cluster }) => cluster === message.cluster),
        )
        .map(({ name }) => ({ controller: name, object: keyOf(kind, live.metadata) })),
    );
    await member.queue.add(keys.map((key) => placementWake(host, key)));
    if (metadata.continue) await goOn(metadata.continue);
  } catch (error) {
    if (hasStatus(error, 410)) await goOn(error.continueToken);
    // Without its CRD a kind has no objects, and no server ever issued a token that it calls bad.
    else if (!hasStatus(error, 404) && !hasStatus(error, 400)) throw error;
  }
}
