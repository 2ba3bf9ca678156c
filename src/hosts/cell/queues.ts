import type { Envelope } from '../../shared/messages/queues.ts';

/** The little that a cell asks of SQS. */
export interface Queues {
  /** Resolves once the queue has accepted them all. */
  send(url: string, envelopes: readonly Envelope[]): Promise<void>;
  /** Has a received message delivered again after a delay, in place of its visibility timeout. */
  redeliver(url: string, receipt: string, seconds: number): Promise<void>;
}

/** One message, as a queue delivered it. */
export interface Delivery {
  id: string;
  receipt: string;
  body: string;
  queueArn: string;
  /** On a FIFO queue. */
  groupId?: string;
  receiveCount: number;
  sentAt?: number;
}

/** Handles one batch of one queue. Returns the ids of the messages to deliver again. If it throws, all are. */
export type Handler = (batch: Delivery[], remainingMs: number) => Promise<string[]>;

/** How long the handling of one batch may take. */
export const invocationSeconds = 20;

export interface QueueSettings {
  /** If so, in high-throughput mode. */
  fifo: boolean;
  visibilitySeconds: number;
  maxReceiveCount: number;
  deadLetterDays: number;
}

const anyQueue = {
  /** Six timeouts, as Lambda advises, and over a minute more than one: a late write lands first. */
  visibilitySeconds: 6 * invocationSeconds,
  deadLetterDays: 14,
};

export const queueSettings: Record<'cluster' | 'notify', QueueSettings> = {
  // A message comes back only after a crash.
  cluster: { ...anyQueue, fifo: true, maxReceiveCount: 5 },
  // These also come back while the ledger is down, and block nothing meanwhile.
  notify: { ...anyQueue, fifo: false, maxReceiveCount: 30 },
};
