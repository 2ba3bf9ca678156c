import * as z from 'zod';
import { ClusterMessage } from './cluster-message.ts';
import { FanOutRequest } from './fan-out-request.ts';

// The cluster goes by its queue, which a function knows even when it cannot read the registry.
const Common = z.object({ v: z.literal(1), queueArn: z.string() });

/** A cluster's message, sent with a delay. FIFO queues cannot delay one message. */
const Later = Common.extend({ type: z.literal('later'), message: ClusterMessage });

const FanOut = Common.extend({
  ...FanOutRequest.shape,
  type: z.literal('fan-out'),
  /** Absent: every cluster. */
  queueArn: z.string().optional(),
});
export type FanOut = z.infer<typeof FanOut>;

/** What the functions send to the notify queue. No cluster can send to it. */
export const NotifyMessage = z.discriminatedUnion('type', [Later, FanOut]);
export type NotifyMessage = z.infer<typeof NotifyMessage>;
