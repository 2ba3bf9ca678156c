import type { OpenBackend } from '../../../providers/backends.ts';
import type { Provider } from '../../../providers/define-provider.ts';
import { throwWithoutValues } from '../../../providers/faults.ts';
import { providerIn } from '../../../providers/lookup.ts';
import type { Backend } from '../../../providers/sources.ts';
import { defineController, type AnyController, type Context } from '../../../shared/index.ts';
import { credentialKinds, NeedsReader, tenantOf, type CredentialKind } from '../credentials.ts';
import type { BackendKind, BackendObject } from '../kinds/backend.ts';
import { namePatterns } from './conditions.ts';

export const backendControllerNames = {
  ExternalBackend: 'external-backend',
  ClusterExternalBackend: 'cluster-external-backend',
};

/** Opens a backend object as the readers in a namespace see it. */
export type OpenObject = (
  object: BackendObject,
  namespace: string | undefined,
  ctx: Context<CredentialKind>,
) => Promise<Backend>;

export function objectOpener(providers: readonly Provider[], openBackend: OpenBackend): OpenObject {
  return async (object, namespace, ctx) =>
    openBackend(providerIn(object.spec.provider, providers), tenantOf(object, namespace, ctx));
}

/** Shows whether a backend can be reached, and opens it for the version checks of what is read through it. */
export function backendController(
  name: string,
  kind: BackendKind,
  open: OpenObject,
): AnyController {
  return defineController({
    name,
    kind,
    reads: credentialKinds,
    requestsTokens: true,
    reconcile: (object, ctx) => reach(object, ctx, open),
    openSource: async (object, namespace, ctx) => (await open(object, namespace, ctx)).values,
  });
}

export async function reach(
  object: BackendObject,
  ctx: Context<CredentialKind>,
  open: OpenObject,
): Promise<{
  ready: { reason: string; message: string };
  status?: { store: string };
  after?: number;
}> {
  await namePatterns(object);
  try {
    const backend = await open(object, object.metadata.namespace, ctx);
    await backend.reach(ctx.signal);
    const ready = { reason: 'Reached', message: `Reached ${backend.title}.` };
    return { ready, status: { store: backend.title }, after: await backend.keepAlive(ctx.signal) };
  } catch (error) {
    if (!(error instanceof NeedsReader)) throwWithoutValues(error);
    return { ready: { reason: error.reason, message: error.message } };
  }
}
