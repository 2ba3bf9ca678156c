import type { App } from '../kit/declarations.ts';
import type { Kube, KubeClient } from '../kube/client.ts';
import type { ReconcileState } from './dependencies/records.ts';
import type { Clusters, ServedCluster } from './ports.ts';
import type { Deadline } from './scheduling/deadline.ts';

export type Preloaded = ReadonlyMap<string, Promise<ReconcileState | undefined>>;

/** What the messages that arrive together from one cluster's queue share. */
export interface Batch extends ServedCluster {
  clusters: Clusters;
  app: App;
  /** For all but the reconciles, which each have a client that knows of their own writes. */
  kube: KubeClient;
  /** Reconciles that ask for one object at the same time share a read. */
  sharedGet: Kube['get'];
  /** The states whose loading has begun, by the id of their key. */
  preloaded?: Preloaded;
  deadline: Deadline;
}
