import type { KubeClient } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { distinctKinds, groupOf, type Kind } from '../kube/kind.ts';
import type { Resync, Wake } from '../messages/cluster-message.ts';
import { keyOf } from '../messages/key.ts';
import type { App } from './app.ts';
import type { Scope } from './cell.ts';

/** Wakes every object that has a controller: a page at a time, so that fresh changes get between. */
export async function resync(
  scope: Scope,
  kube: KubeClient,
  app: App,
  message: Resync,
): Promise<void> {
  const kinds = distinctKinds(app.controllers.map(({ kind }) => kind));
  if (!message.kind) {
    await scope.post.now(kinds.map((kind) => pageOf(kind)));
    return;
  }
  const { group, kind: name } = message.kind;
  const kind = kinds.find((candidate) => candidate.kind === name && groupOf(candidate) === group);
  if (!kind) return;
  const next = await wakePage(scope, kube, kind, message.continue);
  if (next) await scope.post.later(pageOf(kind, next), scope.settings.resyncPauseSeconds);
}

function pageOf(kind: Kind, token?: string): Resync {
  return { v: 1, type: 'resync', kind: { group: groupOf(kind), kind: kind.kind }, continue: token };
}

/** Returns where the next page starts. */
async function wakePage(
  { post, settings }: Scope,
  kube: KubeClient,
  kind: Kind,
  token: string | undefined,
): Promise<string | undefined> {
  try {
    const page = await kube.listMetadata(kind, { limit: settings.resyncPageSize, continue: token });
    const keys = page.items.map(({ metadata }) => keyOf(kind, metadata));
    await post.now(keys.map((object): Wake => ({ v: 1, type: 'wake', object })));
    return page.metadata.continue;
  } catch (error) {
    // The snapshot has expired. Whatever changed since has had an event of its own.
    if (hasStatus(error, 410) && error.continueToken) return error.continueToken;
    // Without its CRD a kind has no objects, and no server ever issued a token that it calls bad.
    if (hasStatus(error, 404) || hasStatus(error, 400)) return undefined;
    throw error;
  }
}
