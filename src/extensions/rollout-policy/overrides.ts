// What people have asked of a cluster's controllers. The CLI writes it, and a deployment leaves it be.
import * as z from 'zod';
import { Key, keyText } from '../../shared/messages/key.ts';
import { clipped, type Result } from '../../shared/kit/conditions.ts';

const Signed = z.object({
  /** The ARN of whoever gave the order. */
  by: z.string(),
  time: z.string(),
  reason: z.string().optional(),
});
export type Signed = z.infer<typeof Signed>;

const Kept = z.object({
  location: z.string(),
  track: z.string().optional(),
  /** Absent if the cluster has none, or could not be asked. */
  revision: z.string().optional(),
  /** The same, as the backend's console shows it. */
  version: z.string().optional(),
});
export type Kept = z.infer<typeof Kept>;

export const Hold = Signed.extend({
  /** As a spec writes it. */
  source: z.string(),
  /** The start of the locations that the name stands for. */
  backend: z.string(),
  /** What a new object gets. */
  kept: z.array(Kept),
  /** The same for a cluster that joins later. Null if the hold was given for some clusters only. */
  keptForNewClusters: z.array(Kept).nullable().optional(),
});
export type Hold = z.infer<typeof Hold>;

/** One version that is not to wait. */
const Push = Signed.extend({
  location: z.string(),
  track: z.string().optional(),
  revision: z.string(),
  isFleetWide: z.literal(true).optional(),
});
export type Push = z.infer<typeof Push>;

/** Without an object, of the whole cluster. */
const Suspension = Signed.extend({ object: Key.optional() });
export type Suspension = z.infer<typeof Suspension>;

export const Overrides = z.object({
  holds: z.array(Hold).default([]),
  pushes: z.array(Push).default([]),
  suspensions: z.array(Suspension).default([]),
  /** The last time that waiting deletions were let go. Its number is above that of all their tickets. */
  approval: Signed.extend({ number: z.int() }).optional(),
});
export type Overrides = z.infer<typeof Overrides>;

/** By its name too, as a cluster that could not be asked may have the source in an account of its own. */
export function isHeldBy(hold: Hold, location: string, key: string): boolean {
  const isNamed = key === hold.source && location.startsWith(hold.backend);
  return isNamed || hold.kept.some((each) => each.location === location);
}

/** With no delay, a push only has to reach the readers whose sync windows are closed. */
const shortestPushSeconds = 3600;

/** After two delays a pushed version has arrived anyway. Should it come back later, it waits as any other. */
export function isInForce(push: Signed, delaySeconds: number, now: number): boolean {
  return now - Date.parse(push.time) < (2 * delaySeconds || shortestPushSeconds) * 1000;
}

/** What the whole fleet has been told, for a cluster that joins it. */
export function fleetWideOverrides(clusters: readonly Overrides[]): Overrides {
  const idOf = ({ source, backend }: Hold): string => JSON.stringify([source, backend]);
  // A hold of format v1 does not say whom it was for. It was for all if all have it.
  const isEverywhere = (hold: Hold): boolean =>
    clusters.every(({ holds }) =>
      holds.some((each) => idOf(each) === idOf(hold) && each.time === hold.time),
    );
  const holds = clusters
    .flatMap((each) => each.holds)
    .toSorted((a, b) => a.time.localeCompare(b.time))
    .flatMap((hold) => {
      const unknown = hold.kept.map(({ location, track }) => ({ location, track }));
      const { keptForNewClusters: kept = isEverywhere(hold) ? unknown : null } = hold;
      return kept ? [[idOf(hold), { ...hold, kept }] as const] : [];
    });
  const pushes = clusters
    .flatMap((each) => each.pushes)
    .filter(({ isFleetWide }) => isFleetWide)
    .toSorted((a, b) => a.time.localeCompare(b.time))
    .map((push) => [push.location + push.revision, push] as const);
  return {
    holds: [...new Map(holds).values()],
    pushes: [...new Map(pushes).values()],
    suspensions: [],
  };
}

export function suspensionOf(orders: Overrides | undefined, object?: Key): Suspension | undefined {
  const wanted = object && keyText(object);
  return orders?.suspensions.find((each) => (each.object && keyText(each.object)) === wanted);
}

/** Such as `by arn:… since 2026-01-01T00:00:00Z (bad password)`. */
export function signature({ by, time, reason }: Signed): string {
  return `by ${by} since ${time}${reason ? ` (${reason})` : ''}`;
}

export function suspendedBy(suspension: Suspension): Result {
  const what = suspension.object ? 'It' : 'The cluster';
  const message = `${what} is suspended ${signature(suspension)}. To end that, run: outrigger resume`;
  return clipped({ state: 'progressing', reason: 'Suspended', message });
}
