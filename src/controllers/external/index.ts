import type { OpenBackend } from '../../backends/backend.ts';
import type { AnyController } from '../../shared/index.ts';
import { backendController, backendControllerNames as names } from './backend-controller.ts';
import { ClusterExternalBackend, ExternalBackend } from './backend-kinds.ts';
import { syncController } from './sync-controller.ts';
import { ExternalConfigMap, ExternalSecret } from './sync-kinds.ts';
import { configMapTarget, secretTarget } from './targets.ts';

export function externalControllers(openBackend: OpenBackend): AnyController[] {
  return [
    backendController(names.ExternalBackend, ExternalBackend, openBackend),
    backendController(names.ClusterExternalBackend, ClusterExternalBackend, openBackend),
    syncController('external-secret', ExternalSecret, secretTarget, openBackend),
    syncController('external-config-map', ExternalConfigMap, configMapTarget, openBackend),
  ];
}
