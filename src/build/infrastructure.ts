export { eventPatterns } from '../backends/aws/event-patterns.ts';
export { tableShape } from '../shared/runtime/storage.ts';

/** The settings that a deployment and the local stack share. */
export const infrastructure = {
  timeoutSeconds: 20,
  memoryMiB: 512,
  batchSize: 10,
  /** Six timeouts, as Lambda advises, and over a minute more than one: a late write lands first. */
  visibilitySeconds: 120,
  /** A cluster's message comes back only after a crash. */
  maxReceiveCount: 5,
  /** These also come back while the ledger is down, and block nothing meanwhile. */
  notifyMaxReceiveCount: 30,
} as const;

export interface CellResources {
  ledgerTable: string;
  registryTable: string;
  notifyQueueUrl: string;
  notifyDeadLetterUrl: string;
}

export function functionEnvironment(name: string, cell: CellResources): Record<string, string> {
  return {
    POWERTOOLS_SERVICE_NAME: name,
    OUTRIGGER_LEDGER_TABLE: cell.ledgerTable,
    OUTRIGGER_REGISTRY_TABLE: cell.registryTable,
    OUTRIGGER_NOTIFY_QUEUE_URL: cell.notifyQueueUrl,
    OUTRIGGER_NOTIFY_DEAD_LETTER_URL: cell.notifyDeadLetterUrl,
  };
}
