export interface Envelope {
  body: string;
  groupId?: string;
  deduplicationId?: string;
  delaySeconds?: number;
}

export const maxBatchSize = 10;

/** Sends one batch, and returns the envelopes that the queue did not accept. */
export type SendBatch = (batch: Envelope[]) => Promise<Envelope[]>;
