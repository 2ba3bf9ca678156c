import type { App } from '../kit/declarations.ts';
import type { Kube, KubeClient } from '../kube/client.ts';
import type { Transport } from '../kube/transport.ts';
import type { ReconcileState } from './dependencies/records.ts';
import type { Clusters, Host } from './ports.ts';
import type { Deadline } from './scheduling/deadline.ts';

export type Preloaded = ReadonlyMap<string, Promise<ReconcileState | undefined>>;

/** What the messages that arrive together from one cluster's queue share. */
export interface Batch {
  host: Host;
  clusters: Clusters;
  app: App;
  /** To the cluster's API server. */
  transport: Transport;
  /** For all but the reconciles, which each have a client that knows of their own writes. */
  kube: KubeClient;
  /** Reconciles that ask for one object at the same time share a read. */
  sharedGet: Kube['get'];
  /** Resolves once the watcher will send the events of these. */
  publishInterest: (names: readonly string[]) => Promise<void>;
  /** The states whose loading has begun, by the id of their key. */
  preloaded?: Preloaded;
  deadline: Deadline;
}
