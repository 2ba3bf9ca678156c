import * as z from 'zod';
import { Key, keyText, KeyWithHub } from '../../messages/key.ts';

/** One controller's work on one object. */
export const ReconcileKey = z.object({ controller: z.string(), object: KeyWithHub });
export type ReconcileKey = z.infer<typeof ReconcileKey>;

export function keyId({ controller, object }: ReconcileKey): string {
  return `${controller}#${keyText(object)}`;
}

/** The version checks that one object makes together, since they share an interval. */
export const Round = z.object({
  checker: ReconcileKey.extend({ object: Key }),
  everySeconds: z.number(),
});
export type Round = z.infer<typeof Round>;

const SourceRef = z.object({
  key: z.string(),
  version: z.string().optional(),
  view: z.string().optional(),
});

/**
 * Something that is read. Changes are announced by topic; a variant is one way to read a topic,
 * such as a secret's previous version.
 */
export const Dependency = z.object({
  topic: z.string(),
  variant: z.string(),
  check: Round.extend({ ref: SourceRef }).optional(),
});
export type Dependency = z.infer<typeof Dependency>;

export function dependencyId({ topic, variant }: Dependency): string {
  return `${variant}#${topic}`;
}

/** The reader is reading now, so any change may be news to it. */
export const unknown = 'unknown';
/** The reader failed before it could read. It has its own back-off, which checks must not defeat. */
export const unread = 'unread';

/** That a reader depends on something, and which version of it the reader has acted on. */
export const RecordedDependency = Dependency.extend({ reader: ReconcileKey, version: z.string() });
export type RecordedDependency = z.infer<typeof RecordedDependency>;

/** What a reader's last pass left for its next. */
export const ReconcileState = z.object({
  dependencies: z.array(Dependency),
  /** The versions of its own object that it has acted on. */
  seen: z.array(z.string()),
  /** When it ended. */
  at: z.number().optional(),
  /** Passes in a row that are to be retried. */
  failures: z.number(),
  /** What its last pass failed with. Where there is no condition to tell, this spares a second Event. */
  failure: z.object({ reason: z.string(), message: z.string() }).optional(),
});
export type ReconcileState = z.infer<typeof ReconcileState>;

export const Timer = z.object({
  reader: ReconcileKey,
  name: z.string(),
  /** When the reader is to be woken. */
  at: z.number(),
  /** When a heartbeat is to send the wake-up. Pushed forward each time that one is sent. */
  due: z.number(),
  /** For a wake-up that a pass has enqueued: how many passes in a row have done so. */
  hops: z.number().optional(),
  /** For a round of checks: its interval, where its page starts, and how often that has failed. */
  round: z
    .object({
      everySeconds: z.number(),
      cursor: z.string().optional(),
      failures: z.number().optional(),
    })
    .optional(),
});
export type Timer = z.infer<typeof Timer>;

/** That readers in a namespace want a source checked in a round. */
export const Check = Round.extend({
  topic: z.string(),
  variant: z.string(),
  ref: SourceRef,
  namespace: z.string().optional(),
  /** New whenever a reader's edge changes, which also clears `verified`. */
  stamp: z.string(),
  stampedAt: z.number().optional(),
  /** The version that all the readers were found to have. While it is current, no edge is read. */
  verified: z.string().optional(),
});
export type Check = z.infer<typeof Check>;

/** How a cluster's last pass over its share of a hub's object went. */
export const Acknowledgement = z.object({
  request: z.string(),
  obstacle: z.object({ reason: z.string(), message: z.string(), isFinal: z.boolean() }).optional(),
});
export type Acknowledgement = z.infer<typeof Acknowledgement>;

/** What a cluster's last heartbeat found. */
export const HealthRecord = z.object({
  at: z.number(),
  isReachable: z.boolean(),
  version: z.string().optional(),
});
export type HealthRecord = z.infer<typeof HealthRecord>;

/** How one controller's pass went, for somebody who asked for it. */
export const Answer = z.object({
  state: z.enum(['ready', 'progressing', 'retrying', 'stalled']),
  reason: z.string(),
  message: z.string(),
  /** How many controllers answer. */
  of: z.number(),
});
export type Answer = z.infer<typeof Answer>;

/** The answer to a probe. */
export const Findings = z.object({
  /** Why the API server could not be asked. */
  unreachable: z.string().optional(),
  missingKinds: z.array(z.string()),
  /** The rights that the functions need and lack. */
  denied: z.array(z.string()),
  /** What the watcher must be allowed to watch. */
  watched: z.array(
    z.object({ group: z.string(), resource: z.string(), namespace: z.string().optional() }),
  ),
});
export type Findings = z.infer<typeof Findings>;
