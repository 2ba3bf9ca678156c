import type { KubeClient, ListOptions } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import { distinctKinds, groupOf, type Kind } from '../../kube/kind.ts';
import type { Resync, Wake } from '../../messages/cluster-message.ts';
import { keyOf, groupKindOf } from '../../messages/key.ts';
import type { Batch } from '../batch.ts';
import { isNoLongerServed } from '../namespace-scope.ts';
import type { Host } from '../ports.ts';

/** A list counts as at least this many objects, so that empty namespaces are paced too. */
const listCost = 5;

/** Wakes every object that has a controller: a page at a time, so that fresh changes get between. */
export async function resync({ host, kube, app }: Batch, message: Resync): Promise<void> {
  const { namespaces } = message;
  const kinds = distinctKinds(app.controllers.map(({ kind }) => kind)).filter(
    ({ namespaced }) => namespaced || !namespaces,
  );
  if (!message.kind) {
    await host.dependencies.setNamespaces(namespaces);
    await host.queue.add(kinds.map((kind) => pageOf(kind, namespaces)));
    return;
  }
  const { group, kind: name } = message.kind;
  const kind = kinds.find((candidate) => candidate.kind === name && groupOf(candidate) === group);
  if (!kind) return;

  let next: Resync | undefined = message;
  for (let room = host.settings.resyncPageSize; next && room > 0;) {
    const options = { namespace: next.namespaces?.[0], limit: room, continue: next.continue };
    const { woken, token } = await wakeList(host, kube, kind, options);
    room -= Math.max(woken, listCost);
    next = token ? pageOf(kind, next.namespaces, token) : nextNamespace(kind, next);
  }
  if (next) await host.queue.addAfter(next, host.settings.resyncPauseSeconds);
}

function pageOf(kind: Kind, namespaces: string[] | undefined, token?: string): Resync {
  return { v: 1, type: 'resync', kind: groupKindOf(kind), namespaces, continue: token };
}

function nextNamespace(kind: Kind, { namespaces = [] }: Resync): Resync | undefined {
  return namespaces.length > 1 ? pageOf(kind, namespaces.slice(1)) : undefined;
}

/** The token is where the list goes on. */
async function wakeList(
  host: Host,
  kube: KubeClient,
  kind: Kind,
  options: ListOptions,
): Promise<{ woken: number; token?: string }> {
  try {
    const page = await kube.listMetadata(kind, options);
    const keys = page.items.map(({ metadata }) => keyOf(kind, metadata));
    await host.queue.add(keys.map((object): Wake => ({ v: 1, type: 'wake', object })));
    return { woken: keys.length, token: page.metadata.continue };
  } catch (error) {
    // The snapshot has expired. Whatever changed since has had an event of its own.
    if (hasStatus(error, 410) && error.continueToken)
      return { woken: 0, token: error.continueToken };
    // Without its CRD a kind has no objects, and no server ever issued a token that it calls bad.
    if (hasStatus(error, 404) || hasStatus(error, 400)) return { woken: 0 };
    if (await isNoLongerServed(host, options.namespace, error)) return { woken: 0 };
    throw error;
  }
}
