// How what only some apps need plugs into the runtime. src/extensions has the implementations.
import type { ClusterHealth } from '../kit/context.ts';
import type { AnyOutcome } from '../kit/controller.ts';
import type { Live } from '../kube/objects.ts';
import type { ClusterMessage } from '../messages/cluster-message.ts';
import type { Batch } from './batch.ts';
import type { Reconcile, Run } from './reconcile/run.ts';
import type { Result, StatusUpdate } from './result.ts';

export interface Extension {
  /** Sees each of a cluster's messages, unless the cluster is suspended. */
  onMessage?(batch: Batch, message: ClusterMessage): Promise<void>;
  /** Runs beside each heartbeat, suspended or not. A failure is logged, and not retried. */
  onHeartbeat?(batch: Batch): Promise<void>;
  /** Sees each context before its controller does, in a dry run too. */
  onContext?(ctx: object, run: Run): void;
  /** Answers `ctx.health`. */
  health?: (run: Run, cluster: string) => Promise<ClusterHealth | undefined>;
  /** Joins a reconcile as it starts. */
  onReconcile?(run: Reconcile): ReconcileHooks | undefined;
}

export interface ReconcileHooks {
  /** For a key that names no object of this cluster: does the work in the runtime's place. */
  reconcile?: () => Promise<Result | undefined>;
  /** Throws to keep the controller from running. */
  beforeController?(): void;
  /** The children have been applied. Returns what status is to say. */
  beforeStatus?(live: Live, outcome: AnyOutcome, update: StatusUpdate): Promise<StatusUpdate>;
  /** Whether the object's deletion must wait for the extension. `beforeStatus` then says for what. */
  needsFinalizer?(live: Live): boolean;
  onFailure?(live: Live): void;
  /** The object as the reconcile has left it. Absent if it is gone, or not the controller's. */
  onObject?(live: Live | undefined): void;
  /** Runs while the reconcile is recorded. If it throws, the messages come again. */
  afterReconcile?(): Promise<void>;
}
