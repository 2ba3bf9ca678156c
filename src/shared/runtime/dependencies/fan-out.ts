import pLimit from 'p-limit';
import { indexesOf, readableKinds } from '../../kit/declarations.ts';
import type { Index } from '../../kit/define-index.ts';
import type { KubeClient } from '../../kube/client.ts';
import { loggable } from '../../kube/errors.ts';
import { objectText, type Live } from '../../kube/objects.ts';
import type { Changed, Wake } from '../../messages/cluster-message.ts';
import { isOfKind, objectVersion, type Key } from '../../messages/key.ts';
import { finishAll } from '../../util/waiting.ts';
import type { Batch } from '../batch.ts';
import type { FanOutRequest } from '../../messages/fan-out-request.ts';
import type { Host } from '../ports.ts';
import { unread } from './records.ts';
import { indexTopic, isClusterTopic, listTopic, objectTopic, wholeObject } from './topics.ts';

/** Wakes one page of the keys that may not have seen a version, and leaves the rest to another call. */
export async function fanOut(host: Host, request: FanOutRequest): Promise<void> {
  const { topic, variant, version, member, changedAt, at = host.clock.now() } = request;
  const page = { cursor: request.cursor, limit: host.settings.fanOutPageSize };
  const { items, cursor } = await host.dependencies.page(topic, page);
  const wakes = items
    .filter((each) => (variant ?? each.variant) === each.variant && mayLack(each.version, request))
    .map((each): Wake => {
      // After a check, the key is to store its version anew even if it has acted on it.
      const news = { version: request.fromCheck ? undefined : version, at, changedAt };
      const edge = { topic: member ?? topic, variant: each.variant, ...news };
      return { v: 1, type: 'wake', ...each.key, edge };
    });
  await Promise.all([
    host.queue.add(wakes),
    cursor !== undefined && host.queue.fanOut({ ...request, at, cursor }),
  ]);
}

/**
 * An event wakes even a key that has its version: the key may be reading another just now, and the event
 * may tell of the return to this one. A check or a repeated announcement leaves alone the keys that are backing off.
 */
export function mayLack(stored: string, request: FanOutRequest): boolean {
  const { topic, version, isEvent, fromCheck } = request;
  if (isEvent === true || isClusterTopic(topic)) return true;
  return stored === unread ? !fromCheck && version === undefined : stored !== version;
}

/** Wakes those who read an object, and those whose lists or lookups it may have joined. */
export async function wakeDependents(
  { host, kube, app: { controllers } }: Batch,
  { object, version, change, changedAt }: Changed,
): Promise<void> {
  if (!controllers.flatMap(readableKinds).some((kind) => isOfKind(object, kind))) return;
  const topic = objectTopic(object);
  const variant = change === 'status' ? wholeObject : undefined;
  const lists =
    change === 'membership' ? [listTopic(object), listTopic(object, object.namespace)] : [];
  const indexes = new Set(
    controllers.flatMap(indexesOf).filter(({ kind }) => isOfKind(object, kind)),
  );
  await finishAll([
    fanOut(host, { topic, version, changedAt, variant }),
    ...[...new Set(lists)].map((list) =>
      fanOut(host, { topic: list, version, changedAt, member: topic }),
    ),
    ...[...indexes].map((index) => wakeLookups(host, kube, index, object)),
  ]);
}

/** An event does not tell an object's keys, so it is read. The dependencies on the object itself cover the keys that it lost. */
async function wakeLookups(host: Host, kube: KubeClient, index: Index, object: Key): Promise<void> {
  const live = await kube.get(index.kind, object);
  if (!live) return;
  const topics = keysOf(host, index, live).flatMap((key) => [
    indexTopic(index, key),
    indexTopic(index, key, object.namespace),
  ]);
  const cause = { version: objectVersion(live.metadata), member: objectTopic(object) };
  await pLimit(10).map([...new Set(topics)], (topic) => fanOut(host, { topic, ...cause }));
}

function keysOf({ log }: Host, index: Index, live: Live): readonly string[] {
  try {
    return [...index.keys(index.kind.parse(live))];
  } catch (error) {
    log.error('An index failed', {
      index: index.name,
      object: objectText(live),
      ...loggable(error),
    });
    return [];
  }
}
