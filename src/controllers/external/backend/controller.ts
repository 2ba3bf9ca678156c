import type { Backend, OpenBackend } from '../../../providers/backend.ts';
import { defineController, type AnyController, type Context } from '../../../shared/index.ts';
import type { BackendKind, BackendObject } from '../kinds/backend.ts';
import { namePatterns } from './conditions.ts';
import { credentialKinds, Credentials, NeedsReader, type CredentialKind } from './credentials.ts';
import { providerOf } from './provider.ts';

export const backendControllerNames = {
  ExternalBackend: 'external-backend',
  ClusterExternalBackend: 'cluster-external-backend',
};

/** Shows whether a backend can be reached, and makes the version checks of what is read through it. */
export function backendController(
  name: string,
  kind: BackendKind,
  openBackend: OpenBackend,
): AnyController {
  return defineController({
    name,
    kind,
    reads: credentialKinds,
    requestsTokens: true,
    reconcile: (object, ctx) => reach(object, ctx, openBackend),
  });
}

export async function reach(
  object: BackendObject,
  ctx: Context<CredentialKind>,
  openBackend: OpenBackend,
): Promise<{
  ready: { reason: string; message: string };
  status?: { store: string };
  after?: number;
}> {
  const open = async (namespace: string | undefined): Promise<Backend> => {
    const provider = await providerOf(new Credentials(object, namespace, ctx));
    return openBackend(provider, { cluster: ctx.cluster, namespace });
  };
  const versionsTold = await ctx.refresh(async (namespace) => (await open(namespace)).values);
  await namePatterns(object);
  try {
    const backend = await open(object.metadata.namespace);
    if (versionsTold === 0) await backend.reach(ctx.signal);
    const ready = { reason: 'Reached', message: `Reached ${backend.title}.` };
    return { ready, status: { store: backend.title }, after: await backend.keepAlive(ctx.signal) };
  } catch (error) {
    if (!(error instanceof NeedsReader)) throw error;
    return { ready: { reason: error.reason, message: error.message } };
  }
}
