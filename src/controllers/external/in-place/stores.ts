import { defineController, type AnyController } from '../../../shared/index.ts';
import { reach, type OpenObject } from '../backend/controller.ts';
import { credentialKinds } from '../credentials.ts';
import { EsoClusterStore, EsoStore } from '../eso/kinds.ts';
import { ClusterExternalBackend, ExternalBackend } from '../kinds/backend.ts';
import { asOurs } from './as-ours.ts';
import { failingAs } from './status.ts';

/** ESO leaves a store with any class but its own alone, and every object that names it. */
export const controllerClass = 'outrigger';

export const isOurStore = (store: EsoStore | undefined): boolean =>
  store?.spec?.controller === controllerClass;

export const storeTwins = {
  ExternalBackend: { controller: 'in-place-store', theirs: EsoStore, ours: ExternalBackend },
  ClusterExternalBackend: {
    controller: 'in-place-cluster-store',
    theirs: EsoClusterStore,
    ours: ClusterExternalBackend,
  },
};

export function storeControllers(open: OpenObject): AnyController[] {
  return Object.values(storeTwins).map(({ controller: name, theirs, ours }) =>
    defineController({
      name,
      kind: theirs,
      condition: 'Ready',
      reads: credentialKinds,
      requestsTokens: true,
      serves: isOurStore,
      reconcile: (store, ctx) =>
        failingAs('InvalidProviderConfig', async () => {
          const { ready, after } = await reach(await asOurs(ours, store), ctx, open);
          const status = { capabilities: 'ReadOnly' };
          return { ready: { reason: 'Valid', message: ready.message }, status, after };
        }),
    }),
  );
}
