// `outrigger/controllers`: the bundled controllers, for an app that runs them beside its own.
import type { OpenBackend } from '../providers/backend.ts';
import { backends } from '../providers/open.ts';
import { systemClock } from '../shared/util/real-system.ts';
import type { AnyController, Kind } from '../shared/index.ts';
import { fleetAccessControllers } from './access/index.ts';
import { esoKindControllers } from './external/in-place/index.ts';
import { externalControllers } from './external/index.ts';
import { workloadControllers } from './rollout/index.ts';

let shared: OpenBackend | undefined;

/** One for the process, so that all its controllers share their logins and reads. */
const processBackends = (): OpenBackend => (shared ??= backends(systemClock));

export interface ExternalSecretOptions {
  /**
   * The kinds whose fields a `keyRef` may name. Whoever may write an ExternalSecret can then read those
   * fields in its namespace. Default: none.
   */
  keyRefKinds?: readonly Kind[];
}

/** The controllers of ExternalSecrets and ExternalConfigMaps, their backends and generators. */
export function externalSecretControllers({
  keyRefKinds = [],
}: ExternalSecretOptions = {}): AnyController[] {
  return externalControllers({
    clock: systemClock,
    openBackend: processBackends(),
    keyRefKinds,
  });
}

/**
 * The controllers that serve External Secrets Operator's own ExternalSecrets, for stores whose
 * `spec.controller` is `outrigger`. A cluster need not have its CRDs.
 */
export function inPlaceControllers(): AnyController[] {
  return esoKindControllers({
    clock: systemClock,
    openBackend: processBackends(),
    keyRefKinds: [],
  });
}

export interface RolloutOptions {
  /** How long after a change no other must come before the Pods roll. Default: 5. */
  quietSeconds?: number;
}

/** The controllers that roll a workload when a Secret or a ConfigMap that it uses changes. */
export function rolloutControllers({ quietSeconds = 5 }: RolloutOptions = {}): AnyController[] {
  return workloadControllers(systemClock, quietSeconds);
}

/** The controllers of `access.outrigger.dev`, which keep RBAC in every cluster as a hub's objects say. */
export function accessControllers(): AnyController[] {
  return fleetAccessControllers(systemClock);
}

export {
  ClusterRoleTemplateBinding,
  GlobalRoleBinding,
  ProjectRoleTemplateBinding,
} from './access/kinds/bindings.ts';
export { AuthConfig, User, UserAttribute } from './access/kinds/identities.ts';
export { Cluster, Project } from './access/kinds/places.ts';
export { GlobalRole, RoleTemplate } from './access/kinds/roles.ts';
export { caInjectionControllers } from './ca-injection/index.ts';
