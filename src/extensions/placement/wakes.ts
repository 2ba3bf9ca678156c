// What wakes a cluster's shares, besides their own children.
import { finishAll } from '../../shared/util/waiting.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { distinctKinds, groupOf, sameKind } from '../../shared/kube/kind.ts';
import type { ListShares, Wake } from '../../shared/messages/cluster-message.ts';
import { keyOf } from '../../shared/messages/key.ts';
import type { App } from '../../shared/kit/app.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import type { Batch } from '../../shared/runtime/dispatch.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import { requestsTopic } from '../../shared/runtime/dependencies/topics.ts';
import type { Peers } from './peers.ts';
import { placementsIn } from '../../shared/kit/placement-status.ts';

export const hasHubControllers = ({ controllers }: App): boolean =>
  controllers.some(({ hub }) => hub);

function wakeOf(hub: Scope, { controller, object }: ReconcileKey): Wake {
  return { v: 1, type: 'wake', controller, object: { ...object, hub: hub.cluster.name } };
}

/** Has clusters act on what a hub's pass has listed for them. */
export async function requestShares(
  { scope, peers }: { scope: Scope; peers: Peers },
  reader: ReconcileKey,
  clusters: readonly string[] = [],
): Promise<void> {
  if (clusters.length === 0) return;
  const members = await peers.members();
  const wake = { ...wakeOf(scope, reader), edge: { topic: requestsTopic, variant: '' } };
  await finishAll(clusters.flatMap((name) => members.get(name)?.post.now([wake]) ?? []));
}

/** Only a hub can tell which shares a cluster has, and it does that under its own queue. */
export async function resyncShares({ scope, app, peers }: Batch): Promise<void> {
  const kinds = distinctKinds(
    app.controllers.flatMap(({ hub, owns, kind }) => (hub && owns ? kind : [])),
  );
  if (kinds.length === 0) return;
  const messages = kinds.map((kind): ListShares => ({
    ...{ v: 1, type: 'list-shares', cluster: scope.cluster.name },
    kind: { group: groupOf(kind), kind: kind.kind },
  }));
  await finishAll((await peers.hubs()).map(({ post }) => post.now(messages)));
}

/** Their timers may have gone with the ledger, and their hub may be down. */
export async function wakeExpiring({ scope, app }: Batch): Promise<void> {
  if (!hasHubControllers(app)) return;
  const expiries = await scope.state.expiries();
  await scope.post.now(expiries.map(({ reader }) => ({ v: 1, type: 'wake', ...reader })));
}

/** Wakes one page of a cluster's shares. In a cluster that is no hub, it does nothing. */
export async function listShares(
  { scope, app, peers }: Batch,
  kube: KubeClient,
  message: ListShares,
): Promise<void> {
  const member = (await peers.members()).get(message.cluster);
  const wanted = { apiVersion: `${message.kind.group}/`, kind: message.kind.kind };
  const controllers = app.controllers.filter(({ hub, kind }) => hub && sameKind(kind, wanted));
  const kind = controllers[0]?.kind;
  if (!member || !kind) return;
  const { checkPageSize: limit, resyncPauseSeconds } = scope.settings;
  try {
    const { items, metadata } = await kube.page(kind, { limit, continue: message.continue });
    const readers = items.flatMap((live) =>
      controllers
        .filter(({ name }) =>
          placementsIn(live, name).some(({ cluster }) => cluster === message.cluster),
        )
        .map(({ name }) => ({ controller: name, object: keyOf(kind, live.metadata) })),
    );
    await member.post.now(readers.map((reader) => wakeOf(scope, reader)));
    if (metadata.continue)
      await scope.post.later({ ...message, continue: metadata.continue }, resyncPauseSeconds);
  } catch (error) {
    if (hasStatus(error, 410))
      await scope.post.later({ ...message, continue: error.continueToken }, resyncPauseSeconds);
    // Without its CRD a kind has no objects, and no server ever issued a token that it calls bad.
    else if (!hasStatus(error, 404) && !hasStatus(error, 400)) throw error;
  }
}
