export interface Envelope {
  body: string;
  groupId?: string;
  deduplicationId?: string;
  delaySeconds?: number;
}

export const maxBatchSize = 10;

export interface Queues {
  /** Sends one batch, and returns the envelopes that the queue did not accept. */
  send(url: string, batch: readonly Envelope[]): Promise<Envelope[]>;
  /** Has a received message delivered again after a delay, in place of its visibility timeout. */
  redeliver(url: string, receipt: string, seconds: number): Promise<void>;
}
