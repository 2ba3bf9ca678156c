import type { LocalCluster } from '../../src/local/cell.ts';
import type { Resource } from '../../src/shared/kube/kind.ts';
import type { ObjectRef } from '../../src/shared/kube/objects.ts';

/** The kinds of an operator. The fields that the workloads use are the same but for one name. */
export interface Api {
  object: Resource;
  backend: Resource;
  backendField: string;
}

export interface Reader {
  cluster: LocalCluster;
  ref: ObjectRef;
  key: string;
}

/** As much of a fleet as it takes to follow its changes. */
export interface Followed {
  api: Api;
  readersOf(key: string): Reader[];
}

export type Contender = 'floor' | 'outrigger' | 'standalone' | 'peerTuned' | 'peerDefault';

export interface Operator {
  name: Contender;
  api: Api;
  /** Nothing of an operator runs before this or after `stop`, so none takes another's CPU. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Rejects if a process that the stack does not know of dies. */
  death?: Promise<never>;
  /** Lets work pile up. */
  pause(): Promise<void>;
  /** The processes that take the work on are new. */
  resume(): Promise<void>;
  /** Has a fleet follow the backend's change events for as long as the work lasts. */
  following<T>(fleet: Followed, work: () => Promise<T>): Promise<T>;
  /** Waits until it has nothing left to do. */
  idle(): Promise<void>;
}

export async function running<T>(operator: Operator, work: () => Promise<T>): Promise<T> {
  try {
    const working = operator.start().then(work);
    return await Promise.race(operator.death ? [working, operator.death] : [working]);
  } finally {
    await operator.stop();
  }
}
