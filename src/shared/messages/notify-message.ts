import * as z from 'zod';
import { ClusterMessage } from './cluster-message.ts';

// The cluster goes by its queue, which a function knows even when it cannot read the registry.
const Common = z.object({ v: z.literal(1), queueArn: z.string() });

/** A cluster's message, sent with a delay. FIFO queues cannot delay one message. */
const Later = Common.extend({ type: z.literal('later'), message: ClusterMessage });

/** Wakes one page of a topic's readers: those that have not seen `version`. */
const FanOut = Common.extend({
  type: z.literal('fan-out'),
  /** Absent: every cluster. */
  queueArn: z.string().optional(),
  topic: z.string(),
  /** Absent: the readers of every variant. */
  variant: z.string().optional(),
  /** Absent: every reader. */
  version: z.string().optional(),
  /** For the readers of a list: the object that joined or left it. */
  member: z.string().optional(),
  /** The change has only just been made. It wakes the readers that have this version too. */
  isEvent: z.boolean().optional(),
  /** It stands in for the change's own event, in case that was lost. */
  isBackup: z.boolean().optional(),
  /** A version check found the change. It leaves alone the readers that are backing off. */
  fromCheck: z.boolean().optional(),
  /** In place of waking anyone: count the change as missed, unless an event has come since this time. */
  expectsEventSince: z.number().optional(),
  /** A reading that was begun after this time holds the change. Absent: now. */
  at: z.number().optional(),
  /** When the change was made, if that is known. */
  changedAt: z.number().optional(),
  cursor: z.string().optional(),
});
export type FanOut = z.infer<typeof FanOut>;

/** What the functions send to the notify queue. No cluster can send to it. */
export const NotifyMessage = z.discriminatedUnion('type', [Later, FanOut]);
export type NotifyMessage = z.infer<typeof NotifyMessage>;
