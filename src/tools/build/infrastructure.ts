// What a deployment and the local stack share.
export { eventPatterns } from '../../providers/aws/event-patterns.ts';
export { clusterTag, namespaceTag } from '../../providers/aws/reader-session.ts';
export { kubeconfigFolder } from '../../providers/grants/patterns.ts';
export {
  readerStatements,
  type DeployedGrant,
  type Statement,
} from '../../providers/grants/statements.ts';
export { durationPattern, durationSeconds } from '../../shared/util/duration.ts';
export { Cluster, Grant } from '../../shared/kit/cluster.ts';
export { defaultDeletionCap, tableShape, type Registration } from '../../shared/runtime/storage.ts';

/** CloudFormation changes up to 2,500 resources of nested stacks at once, and has 200 outputs. */
export const mostClustersInCell = 100;

export const functionSettings = { timeoutSeconds: 20, memoryMiB: 512 };

export const mappingSettings = {
  batchSize: 10,
  /** How many invocations may work on one cluster at once. The bounds are Lambda's. */
  concurrency: { least: 2, usual: 5, most: 1000 },
  /** So that a burst of events cannot take the account's concurrency from `reconcile`. */
  notifyConcurrency: 20,
};

export interface QueueSettings {
  /** If so, in high-throughput mode. */
  fifo: boolean;
  visibilitySeconds: number;
  maxReceiveCount: number;
  deadLetterDays: number;
}

const anyQueue = {
  /** Six timeouts, as Lambda advises, and over a minute more than one: a late write lands first. */
  visibilitySeconds: 6 * functionSettings.timeoutSeconds,
  deadLetterDays: 14,
};

export const queueSettings: Record<'cluster' | 'notify', QueueSettings> = {
  // A message comes back only after a crash.
  cluster: { ...anyQueue, fifo: true, maxReceiveCount: 5 },
  // These also come back while the ledger is down, and block nothing meanwhile.
  notify: { ...anyQueue, fifo: false, maxReceiveCount: 30 },
};

export interface CellResources {
  name: string;
  ledgerTable: string;
  registryTable: string;
  stateTable: string;
  notifyQueueUrl: string;
  notifyDeadLetterUrl: string;
}

export function functionEnvironment(name: string, cell: CellResources): Record<string, string> {
  return {
    POWERTOOLS_SERVICE_NAME: name,
    OUTRIGGER_CELL: cell.name,
    OUTRIGGER_LEDGER_TABLE: cell.ledgerTable,
    OUTRIGGER_REGISTRY_TABLE: cell.registryTable,
    OUTRIGGER_STATE_TABLE: cell.stateTable,
    OUTRIGGER_NOTIFY_QUEUE_URL: cell.notifyQueueUrl,
    OUTRIGGER_NOTIFY_DEAD_LETTER_URL: cell.notifyDeadLetterUrl,
  };
}
