import * as z from 'zod';

const seconds = (fallback: number): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().default(fallback);

export const WatcherSettings = z.strictObject({
  heartbeatSeconds: seconds(60),
  resyncSeconds: seconds(10 * 3600),
  /** Lists that end within this time of each other share one resync. */
  resyncDelaySeconds: seconds(0.5),
  /** How long a resync waits for the lists that are still under way. */
  longestResyncDelaySeconds: seconds(60),
  /** How long the server may take to accept a watch. */
  connectSeconds: seconds(10),
  /** A healthy watch has a bookmark about once a minute, so longer silence means a dead connection. */
  silenceSeconds: seconds(90),
  firstRetrySeconds: seconds(0.25),
  longestRetrySeconds: seconds(5),
  /** How long a stopping watcher goes on sending what it holds. */
  flushSeconds: seconds(5),
  /** After `churnBurst` messages in quick succession, an object gets one in this time. */
  churnSeconds: seconds(10),
  churnBurst: z.int().positive().default(20),
  /** The pause after a send, unless a full batch is waiting. */
  gatherSeconds: seconds(0.05),
  /** How long an event of an object that nobody has read is kept. It must outlast an invocation. */
  keepSeconds: seconds(30),
  /** Any more are sent. */
  mostKeptEvents: z.int().positive().default(30_000),
  /** The shortest pause between two looks at what the functions have read. */
  lookSeconds: seconds(0.25),
  listPageSize: z.int().positive().default(500),
  /** The most unsent messages to hold. At that point the watches stop reading. */
  outboxSize: z.int().positive().default(10_000),
});
export type WatcherSettings = z.infer<typeof WatcherSettings>;
