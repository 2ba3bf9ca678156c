// What a worker and a standalone process differ in: where settings and requests come from, and where answers go.
import type { KubeClient } from '../../shared/kube/client.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import type { ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { Extension } from '../../shared/runtime/extension.ts';
import type { Host, Metrics } from '../../shared/runtime/ports.ts';
import type { Log } from '../../shared/util/system.ts';
import type { ProcessCell } from './cell.ts';

/** What a link works with, for one term. */
export interface Term {
  cell: ProcessCell;
  /** These two refuse writes once the Lease may be another's. */
  transport: Transport;
  kube: KubeClient;
  /** Hands messages to the cell. The link must have brought the settings up to date since they came. */
  receive(messages: readonly ClusterMessage[]): Promise<void>;
}

export interface Link {
  extensions: readonly Extension[];
  /** They stand in for the process's own, and write to those too. */
  log?: Log;
  metrics?: Metrics;
  /** Configures the cell. It is tried again if it throws. */
  start(term: Term): Promise<void>;
  run(term: Term, end: AbortSignal): Promise<void>;
  /** The host that a batch gets. */
  adapt(host: Host, term: Term): Host;
  /** Tells whoever waits for a request. */
  answer(term: Term, request: string, name: string, record: object): Promise<void>;
  /** Runs once the last reconcile has ended. */
  close?(): Promise<void>;
}

/** A queue outside the process. */
export interface Inbox {
  /** Waits for messages, for a while. */
  receive(signal: AbortSignal): Promise<{ body: string; receipt: string }[]>;
  delete(receipts: readonly string[]): Promise<void>;
}
