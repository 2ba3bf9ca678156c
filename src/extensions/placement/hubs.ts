// How a cluster with placements turns to its hubs.
import type { AnyShare } from '../../shared/kit/controller.ts';
import type { PlacementStatus } from '../../shared/kit/placement-status.ts';
import type { Live } from '../../shared/kube/objects.ts';
import type { Batch } from '../../shared/runtime/batch.ts';
import type { ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import type { Run } from '../../shared/runtime/reconcile/run.ts';
import type { Result } from '../../shared/runtime/result.ts';
import type { Acknowledgement } from './records.ts';

/** What the hub has recorded for one cluster, and the children that it stands for. */
export interface Due {
  owner: Live;
  status: PlacementStatus;
  shares: AnyShare[];
}

/** A placement's key names its hub. */
export type Asker = Pick<Run, 'host' | 'clusters' | 'app' | 'controller' | 'key'> & {
  deadline: Pick<Batch['deadline'], 'startedAt' | 'work'>;
};

export interface Hubs {
  /** Nothing if no hub claims the placement, and a result if the hub cannot say just now. */
  ask(asker: Asker): Promise<Due | Result | undefined>;
  /** `isShown` says that the hub's status has this already, so it need not hear of it twice. */
  acknowledge(
    from: Pick<Batch, 'host' | 'clusters'>,
    key: ReconcileKey,
    acknowledgement: Acknowledgement,
    isShown: boolean,
  ): Promise<void>;
  /** Has the hubs wake all of the cluster's placements. */
  resync(batch: Pick<Batch, 'host' | 'app' | 'clusters'>): Promise<void>;
  /** Leaves word of the cluster's health. There is no version if its API server did not answer. */
  report(batch: Pick<Batch, 'host' | 'app' | 'clusters'>, version?: string): Promise<void>;
}
