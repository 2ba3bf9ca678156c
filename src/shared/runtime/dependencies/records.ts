import * as z from 'zod';
import { Key, keyText, KeyWithHub } from '../../messages/key.ts';

/** What is reconciled: one object, by one controller. */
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
 * Something that a reconcile has read. `topic` names what it is on, and changes are announced under
 * that name. A variant is one way to read it, such as a secret's previous version.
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

/** As a version: it is being read now, so any change may be news. */
export const unknown = 'unknown';
/** As a version: the reconcile failed before the read. Checks must not defeat its back-off. */
export const unread = 'unread';

/** That a key depends on something, and which version of it the key has acted on. */
export const RecordedDependency = Dependency.extend({ key: ReconcileKey, version: z.string() });
export type RecordedDependency = z.infer<typeof RecordedDependency>;

/** What a key's last reconcile left for its next. */
export const ReconcileState = z.object({
  dependencies: z.array(Dependency),
  /** The versions of its own object that it has acted on. */
  seen: z.array(z.string()),
  /** When it ended. */
  at: z.number().optional(),
  /** Reconciles in a row that are to be retried. */
  failures: z.number(),
  /** What its last reconcile failed with. Where there is no condition to tell, this spares a second Event. */
  failure: z.object({ reason: z.string(), message: z.string() }).optional(),
});
export type ReconcileState = z.infer<typeof ReconcileState>;

export const Timer = z.object({
  key: ReconcileKey,
  name: z.string(),
  /** When the key is to be woken. */
  at: z.number(),
  /** When a heartbeat is to send the wake-up. Pushed forward each time that one is sent. */
  due: z.number(),
  /** For a wake-up that a reconcile has enqueued: how many reconciles in a row have done so. */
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
  /** New whenever a reader's dependency changes, which also clears `verified`. */
  stamp: z.string(),
  stampedAt: z.number().optional(),
  /** The version that all the readers were found to have. While it is current, no dependency is read. */
  verified: z.string().optional(),
});
export type Check = z.infer<typeof Check>;
