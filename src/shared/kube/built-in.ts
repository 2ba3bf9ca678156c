import type { Kind } from './kind.ts';
import type { KubeObject, Live } from './objects.ts';

function builtIn<T extends KubeObject>(
  kind: Omit<Kind<T>, 'parse'> & Pick<T, 'apiVersion' | 'kind'>,
): Kind<T> {
  // The API server has validated the object against the same shape.
  return { ...kind, parse: (object) => object as Live<T> };
}

export interface Secret extends KubeObject {
  apiVersion: 'v1';
  kind: 'Secret';
  type?: string;
  /** Values in base64. */
  data?: Record<string, string>;
}

export const Secret = builtIn<Secret>({
  apiVersion: 'v1',
  kind: 'Secret',
  plural: 'secrets',
  namespaced: true,
  dataFields: ['data'],
  watchFieldSelector: 'type!=helm.sh/release.v1',
});

export interface ConfigMap extends KubeObject {
  apiVersion: 'v1';
  kind: 'ConfigMap';
  data?: Record<string, string>;
  /** Values in base64. */
  binaryData?: Record<string, string>;
}

export const ConfigMap = builtIn<ConfigMap>({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
  dataFields: ['data', 'binaryData'],
});

export interface Lease extends KubeObject {
  apiVersion: 'coordination.k8s.io/v1';
  kind: 'Lease';
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string };
}

export const Lease = builtIn<Lease>({
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
});

export interface Event extends KubeObject {
  apiVersion: 'v1';
  kind: 'Event';
  involvedObject: {
    apiVersion: string;
    kind: string;
    namespace?: string;
    name: string;
    uid: string;
  };
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  source: { component: string };
  firstTimestamp: string;
  lastTimestamp: string;
  count: number;
}

export const Event = builtIn<Event>({
  apiVersion: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
});
