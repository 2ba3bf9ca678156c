import type { Backend, OpenBackend } from '../../backends/backend.ts';
import { defineController, type Controller, type Kind } from '../../shared/index.ts';
import type { BackendObject } from './backend-kinds.ts';

export const backendControllerNames = {
  ExternalBackend: 'external-backend',
  ClusterExternalBackend: 'cluster-external-backend',
};

/** Shows whether a backend can be reached, and makes the version checks of what is read through it. */
export function backendController<T extends BackendObject>(
  name: string,
  kind: Kind<T>,
  openBackend: OpenBackend,
): Controller<T, never, never> {
  return defineController({
    name,
    kind,
    async reconcile({ metadata, spec: { provider } }, ctx) {
      const open = (namespace: string | undefined): Backend =>
        openBackend(provider, { cluster: ctx.cluster, namespace });
      const versionsTold = await ctx.refresh(open);
      if (versionsTold === 0) await open(metadata.namespace).reach(ctx.signal);
      const message = `Reached ${provider.aws.service} in ${provider.aws.region}.`;
      return { ready: { reason: 'Reached', message } };
    },
  });
}
