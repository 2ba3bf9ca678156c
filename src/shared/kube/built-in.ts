// The built-in kinds that the runtime uses itself, with what it knows of them beyond their schemas.
import type { Kind } from './kind.ts';
import * as core from './kinds/core.ts';
import type { KubeObject } from './objects.ts';

export { Lease } from './kinds/k8s.io/coordination.ts';
export { Event, Namespace, ServiceAccount } from './kinds/core.ts';

/** The values of `data` are in base64. */
export type Secret = core.Secret;
export const Secret = /* @__PURE__ */ withTraits(core.Secret, {
  dataFields: ['data'],
  watchFieldSelector: 'type!=helm.sh/release.v1',
});

/** The values of `binaryData` are in base64. */
export type ConfigMap = core.ConfigMap;
export const ConfigMap = /* @__PURE__ */ withTraits(core.ConfigMap, {
  dataFields: ['data', 'binaryData'],
});

/** A call, because a bundler keeps a spread even if nothing uses its result. */
function withTraits<T extends KubeObject>(
  kind: Kind<T, T>,
  traits: Pick<Kind, 'dataFields' | 'watchFieldSelector'>,
): Kind<T, T> {
  return { ...kind, ...traits };
}
