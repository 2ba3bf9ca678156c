import * as z from 'zod';

/** Wakes one page of a topic's readers: those that have not seen `version`. */
export const FanOutRequest = z.object({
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
export type FanOutRequest = z.infer<typeof FanOutRequest>;
