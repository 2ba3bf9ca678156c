// Finds the keys that have missed something, from their states and the cluster's metadata. It reconciles nothing.
import type { AnyController } from '../../kit/controller.ts';
import { readableKinds } from '../../kit/declarations.ts';
import { sameKind, type Kind } from '../../kube/kind.ts';
import { refIn, refText, type LiveMeta, type ObjectRef } from '../../kube/objects.ts';
import type { AuditSort } from '../../messages/cluster-message.ts';
import { covers, groupKindOf, objectVersion } from '../../messages/key.ts';
import { finishAll } from '../../util/waiting.ts';
import type { Batch } from '../batch.ts';
import { interestOf } from '../dependencies/interest.ts';
import { liveVersions } from '../dependencies/live-versions.ts';
import type { ReconcileState, SeenDependency } from '../dependencies/records.ts';
import type { Host } from '../ports.ts';
import { roundKey, roundsOf } from './checks/schedule.ts';

export interface AuditPage {
  kind: Kind;
  /** All the objects that there are in the range. */
  items: LiveMeta[];
  /** It ends with the last item or, for the last page, with the namespace or the cluster. */
  range: { namespace?: string; after?: string; isLast: boolean };
  sort: AuditSort;
  since: number;
}

export interface Suspect {
  controller: string;
  ref: ObjectRef;
  /** Absent if the object is gone. */
  live?: LiveMeta;
}

/** A routine audit leaves the version checks to the rounds that have run this recently. */
const routineCheckAgeMs = 2 * 3600_000;

/** How long a follow-up may have waited in its queue. */
const longestWaitMs = 15 * 60_000;

/** Returns the keys that are to be reconciled, and has the versions of the others' sources checked. */
export async function audit(batch: Batch, page: AuditPage): Promise<Suspect[]> {
  const controllers = batch.app.controllers.filter(({ kind }) => sameKind(kind, page.kind));
  return (await finishAll(controllers.map((each) => auditKeys(batch, each, page)))).flat();
}

async function auditKeys(
  batch: Batch,
  controller: AnyController,
  page: AuditPage,
): Promise<Suspect[]> {
  const { host, kube, app } = batch;
  const listed = new Map(page.items.map((live) => [refText(live), live]));
  const all = await statesIn(host, controller.name, page);
  const isFollowUp = page.sort === 'follow-up';
  const states = isFollowUp
    ? new Map(all.entries().filter(([, state]) => wasRunning(state, page)))
    : all;
  const current = [...states].filter(([name, state]) => isCurrent(host, state, listed.get(name)));
  const dependencies = current.flatMap(([, state]) => state.dependencies);
  const versions = await liveVersions(kube, dependencies, readableKinds(controller));

  const interest = [...interestOf(dependencies, app)];
  if (interest.length > 0) await batch.lease.publishInterest(interest);
  const at = page.sort === 'gap' ? page.since : page.since - routineCheckAgeMs;
  const rounds = [...roundsOf(dependencies).values()];
  await host.queue.add(rounds.map((round) => ({ v: 1, type: 'wake', ...roundKey(round), at })));

  const sound = current.filter(([, state]) =>
    state.dependencies.every((each) => isUnchanged(each, versions.get(each.topic))),
  );
  const names = new Set([...(isFollowUp ? [] : listed.keys()), ...states.keys()]);
  return Array.from(names.difference(new Map(sound)), (name) => {
    const live = listed.get(name);
    return { controller: controller.name, ref: live ?? refIn(name), live };
  });
}

/** Whether its last reconcile may have been under way during the audit before, and was not woken by it. */
function wasRunning({ at, storedAt }: ReconcileState, { since }: AuditPage): boolean {
  return storedAt < at && at > since - longestWaitMs;
}

/** Whether the last reconcile succeeded with this version of the object, and its rows are far from expiring. */
export function isCurrent(
  { clock, settings }: Host,
  { seen, failure, storedAt }: ReconcileState,
  live: LiveMeta | undefined,
): boolean {
  const isYoung = clock.now() - storedAt < (settings.dependencyLifetimeSeconds * 1000) / 2;
  return !failure && isYoung && seen.some((each) => live && covers(each, objectVersion(live)));
}

/** A source is left to its round. Whatever else has no version to compare, such as a list, may have changed. */
export function isUnchanged({ check, version }: SeenDependency, live: string | undefined): boolean {
  return check !== undefined || (live !== undefined && covers(version, live));
}

/** The API server lists in the same order. If one did not, more keys would be woken and none missed. */
async function statesIn(
  { dependencies }: Host,
  controller: string,
  { kind, items, range, sort }: AuditPage,
): Promise<Map<string, ReconcileState>> {
  const prefix = range.namespace === undefined ? '' : `${range.namespace}/`;
  const last = items.at(-1);
  const end = last ? refText(last) : (range.after ?? '');
  const isInRange = (name: string): boolean =>
    name.startsWith(prefix) && (range.isLast || name <= end);
  const states = new Map<string, ReconcileState>();
  // A state that lags is like that of a running reconcile, which is what the follow-up is for.
  const mayLag = sort !== 'follow-up';
  let cursor = range.after ?? (prefix || undefined);
  do {
    const request = { cursor, limit: Math.max(items.length + 1, 100), mayLag };
    const found = await dependencies.states(controller, groupKindOf(kind), request);
    for (const [name, state] of found.items) if (isInRange(name)) states.set(name, state);
    cursor = found.cursor;
  } while (cursor !== undefined && isInRange(cursor));
  return states;
}
