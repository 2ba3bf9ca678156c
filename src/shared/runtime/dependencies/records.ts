import * as z from 'zod';
import { Key, keyText, KeyWithHub } from '../../messages/key.ts';

/** What is reconciled: one object, by one controller. */
export const ReconcileKey = z.object({ controller: z.string(), object: KeyWithHub });
export type ReconcileKey = z.infer<typeof ReconcileKey>;

export function keyId({ controller, object }: ReconcileKey): string {
  return `${controller}#${keyText(object)}`;
}

/** The version checks that are made together: those of one credential for one store, at one interval. */
export const Round = z.object({ store: z.string(), everySeconds: z.number() });
export type Round = z.infer<typeof Round>;

/** The object whose controller opens a store. */
const Checker = ReconcileKey.extend({ object: Key });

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
  /** Without a `store`, as in format v1, it belongs to no round. */
  check: Round.partial({ store: true }).extend({ checker: Checker, ref: SourceRef }).optional(),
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

/** A dependency as a reconcile has left it. */
export const SeenDependency = Dependency.extend({
  version: z.string().default(unknown),
  /** For a source: the reconcile has acted on every change that was made before this time. */
  readAt: z.number().optional(),
  /** For an object: it has the key's field manager, so the watcher tells of others' changes unasked. */
  isManaged: z.boolean().optional(),
});
export type SeenDependency = z.infer<typeof SeenDependency>;

/** What a key's last reconcile left for its next. */
export const ReconcileState = z.object({
  dependencies: z.array(SeenDependency),
  /** The versions of its own object that it has acted on. */
  seen: z.array(z.string()),
  /** When it ended. */
  at: z.number(),
  /** When all its dependencies were last stored. They expire, and most reconciles store only what has changed. */
  storedAt: z.number(),
  /** It has left a timer running, so the next reconcile must look for timers. */
  hasTimers: z.boolean().optional(),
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
      /** When it last began with its first page. */
      beganAt: z.number().optional(),
      /** No answer from before this time will do. */
      since: z.number().optional(),
    })
    .optional(),
});
export type Timer = z.infer<typeof Timer>;

/** That a source is to be checked in a round. */
export const Check = Round.extend({
  topic: z.string(),
  variant: z.string(),
  ref: SourceRef,
  /** These two are of one of its readers, and say how to open the store. */
  checker: Checker,
  namespace: z.string().optional(),
  /** New whenever a reader's dependency changes, which also clears `verified`. */
  stamp: z.string(),
  stampedAt: z.number(),
  /** The version that all the readers were found to have. While it is current, no dependency is read. */
  verified: z.string().optional(),
});
export type Check = z.infer<typeof Check>;
