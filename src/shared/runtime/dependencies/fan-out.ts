import pLimit from 'p-limit';
import { finishAll } from '../../util/waiting.ts';
import type { KubeClient } from '../../kube/client.ts';
import { loggable } from '../../kube/errors.ts';
import { objectText, type Live } from '../../kube/objects.ts';
import type { Changed, Wake } from '../../messages/cluster-message.ts';
import { isOfKind, objectVersion, type Key } from '../../messages/key.ts';
import type { App } from '../../kit/app.ts';
import type { Scope } from '../cell.ts';
import type { Index } from '../../kit/define-index.ts';
import { unread } from './records.ts';
import type { FanOutRequest } from '../../../hosts/cell/work-queue.ts';
import { indexesOf, readableKinds } from '../../kit/declarations.ts';
import { indexTopic, listTopic, objectTopic, wholeObject } from './topics.ts';

/**
 * Wakes one page of the readers that have not seen a version, and passes the rest on as a message.
 */
export async function fanOut(scope: Scope, request: FanOutRequest): Promise<void> {
  const { topic, variant, version, member, changedAt, at = scope.clock.now() } = request;
  const page = { cursor: request.cursor, limit: scope.settings.fanOutPageSize };
  const { items: edges, cursor } = await scope.ledger.edges(topic, page);
  const wakes = edges
    .filter((edge) => edge.version !== version && (variant ?? edge.variant) === edge.variant)
    .filter((edge) => !(request.fromCheck && edge.version === unread))
    .map((edge): Wake => {
      const cause = { topic: member ?? topic, variant: edge.variant, version, at, changedAt };
      return { v: 1, type: 'wake', ...edge.reader, edge: cause };
    });
  await Promise.all([
    scope.post.now(wakes),
    cursor !== undefined && scope.post.fanOut({ ...request, at, cursor }),
  ]);
}

/** Wakes those who read an object, and those whose lists or lookups it may have joined. */
export async function wakeReaders(
  scope: Scope,
  kube: KubeClient,
  { controllers }: App,
  { object, version, change, changedAt }: Changed,
): Promise<void> {
  if (!controllers.flatMap(readableKinds).some((kind) => isOfKind(object, kind))) return;
  const topic = objectTopic(object);
  const lists =
    change === 'membership' ? [listTopic(object), listTopic(object, object.namespace)] : [];
  const indexes = new Set(
    controllers.flatMap(indexesOf).filter(({ kind }) => isOfKind(object, kind)),
  );
  await finishAll([
    fanOut(scope, {
      topic,
      version,
      changedAt,
      variant: change === 'status' ? wholeObject : undefined,
    }),
    ...[...new Set(lists)].map((list) =>
      fanOut(scope, { topic: list, version, changedAt, member: topic }),
    ),
    ...[...indexes].map((index) => wakeLookups(scope, kube, index, object)),
  ]);
}

/** An event does not tell an object's keys, so it is read. Its own edges cover the keys that it lost. */
async function wakeLookups(
  scope: Scope,
  kube: KubeClient,
  index: Index,
  object: Key,
): Promise<void> {
  const live = await kube.get(index.kind, object);
  if (!live) return;
  const topics = keysOf(scope, index, live).flatMap((key) => [
    indexTopic(index, key),
    indexTopic(index, key, object.namespace),
  ]);
  const cause = { version: objectVersion(live.metadata), member: objectTopic(object) };
  await pLimit(10).map([...new Set(topics)], (topic) => fanOut(scope, { topic, ...cause }));
}

function keysOf({ log }: Scope, index: Index, live: Live): readonly string[] {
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
