import type { ListOptions } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import { distinctKinds, groupOf, type Kind } from '../../kube/kind.ts';
import { refText, type LiveMeta, type ObjectRef } from '../../kube/objects.ts';
import type { Resync, Wake } from '../../messages/cluster-message.ts';
import { groupKindOf, keyOf, objectVersion } from '../../messages/key.ts';
import type { Batch } from '../batch.ts';
import { isNoLongerServed } from '../namespace-scope.ts';
import { audit } from './audit.ts';
import { turnMs } from './deadline.ts';

/** A list counts as at least this many objects, so that empty namespaces are paced too. */
const listCost = 5;

/**
 * Goes through every object that has a controller, a page at a time, so that fresh changes get between. It
 * wakes them all or, in an audit, those that have missed something.
 */
export async function resync(batch: Batch, message: Resync): Promise<void> {
  const { host, app } = batch;
  const kinds = distinctKinds(app.controllers.map(({ kind }) => kind)).filter(
    ({ namespaced }) => namespaced || !message.namespaces,
  );
  if (!message.kind) return begin(batch, kinds, message);
  const { group, kind: name } = message.kind;
  const kind = kinds.find((candidate) => candidate.kind === name && groupOf(candidate) === group);
  const { resyncPageSize, auditPageSize } = host.settings;
  const isQuick = message.progress && !message.progress.isBehind;
  if (kind) await advance(batch, kind, message, isQuick ? auditPageSize : resyncPageSize);
}

/** Most kinds have few objects or none, so an audit takes as many at once as fit in a page. */
async function begin(batch: Batch, kinds: Kind[], { namespaces, audit }: Resync): Promise<void> {
  const { dependencies, queue, clock, settings } = batch.host;
  await dependencies.setNamespaces(namespaces);
  const since = clock.now();
  const start = { v: 1, type: 'resync', namespaces, audit, progress: audit && { since } } as const;
  const left: Resync[] = [];
  let room = audit ? settings.auditPageSize : 0;
  for (const kind of kinds) {
    const first = { ...start, kind: groupKindOf(kind) };
    // A kind that fails is tried again by a message of its own, and holds up no other.
    const roomLeft =
      room > 0 && clock.now() < since + turnMs
        ? await advance(batch, kind, first, room).catch(() => undefined)
        : undefined;
    if (roomLeft === undefined) left.push(first);
    room = roomLeft ?? 0;
  }
  await queue.add(left);
}

/** Lists as many objects as there is room for, and sends a message for the rest. Returns the room that is left. */
async function advance(batch: Batch, kind: Kind, from: Resync, room: number): Promise<number> {
  const { queue, settings } = batch.host;
  let next: Resync | undefined = { ...from, attempt: undefined, suspect: undefined };
  let woken = 0;
  while (next && room > 0) {
    const page: PageResult = await wakePage(batch, kind, next, room);
    room -= Math.max(page.listed, listCost);
    woken += page.woken;
    next = following(next, page);
  }
  const isBehind = woken >= settings.resyncPageSize / 2;
  if (next) {
    const progress = next.progress && { ...next.progress, isBehind };
    await queue.addAfter({ ...next, progress }, settings.resyncPauseSeconds);
  }
  return isBehind ? 0 : room;
}

interface PageResult {
  listed: number;
  woken: number;
  /** Where the list goes on. */
  token?: string;
  listedAt?: number;
  last?: string;
}

function following(page: Resync, { token, listedAt, last }: PageResult): Resync | undefined {
  const { namespaces = [], progress } = page;
  const after = token ? (last ?? progress?.after) : undefined;
  const place = { continue: token, listedAt: token ? listedAt : undefined };
  const next = { ...page, ...place, progress: progress && { ...progress, after } };
  if (token) return next;
  return namespaces.length > 1 ? { ...next, namespaces: namespaces.slice(1) } : undefined;
}

async function wakePage(
  batch: Batch,
  kind: Kind,
  page: Resync,
  limit: number,
): Promise<PageResult> {
  const { host } = batch;
  const namespace = page.namespaces?.[0];
  const { items, token } = await list(batch, kind, { namespace, limit, continue: page.continue });
  const last = items?.at(-1);
  const result = { listed: items?.length ?? 0, token, last: last && refText(last) };
  if (!items) return { ...result, woken: 0 };
  // All pages are of one snapshot, so the keys of a later page may share the readings of an earlier one.
  const at = page.listedAt ?? host.clock.now();
  const wakeOf = (ref: ObjectRef, live?: LiveMeta): Wake => ({
    ...{ v: 1, type: 'wake', object: keyOf(kind, ref) },
    ...(live && { version: objectVersion(live), at }),
  });
  const { audit: sort = 'gap', progress } = page;
  const range = { namespace, after: progress?.after, isLast: !token };
  const wakes = progress
    ? (await audit(batch, { kind, items, range, sort, since: progress.since })).map(
        ({ controller, ref, live }) => ({ ...wakeOf(ref, live), controller }),
      )
    : items.map((live) => wakeOf(live, live));
  await host.queue.add(wakes);
  return { ...result, woken: wakes.length, listedAt: at };
}

/** With no items, the list told nothing. */
async function list(
  { host, kube }: Batch,
  kind: Kind,
  options: ListOptions,
): Promise<{ items?: LiveMeta[]; token?: string }> {
  try {
    const { items, metadata } = await kube.listMetadata(kind, options);
    return { items: items.map((item) => item.metadata), token: metadata.continue || undefined };
  } catch (error) {
    // The snapshot has expired. Whatever changed since has had an event of its own.
    if (hasStatus(error, 410) && error.continueToken) return { token: error.continueToken };
    // Without its CRD a kind has no objects, and no server ever issued a token that it calls bad.
    if (hasStatus(error, 404) || hasStatus(error, 400)) return {};
    if (await isNoLongerServed(host, options.namespace, error)) return {};
    throw error;
  }
}
