import type { Changed, Wake } from '../messages/cluster-message.ts';
import type { Scope } from './cell.ts';
import { unread } from './ledger/records.ts';
import type { FanOutRequest } from './post.ts';
import { listTopic, objectTopic, wholeObject } from './topics.ts';

/**
 * Wakes one page of the readers that have not seen a version, and passes the rest on as a message.
 */
export async function fanOut(scope: Scope, request: FanOutRequest): Promise<void> {
  const { topic, variant, version, member } = request;
  const page = { cursor: request.cursor, limit: scope.settings.fanOutPageSize };
  const { items: edges, cursor } = await scope.ledger.edges(topic, page);
  const wakes = edges
    .filter((edge) => edge.version !== version && (variant ?? edge.variant) === edge.variant)
    .filter((edge) => !(request.fromCheck && edge.version === unread))
    .map((edge): Wake => {
      const cause = { topic: member ?? topic, variant: edge.variant, version };
      return { v: 1, type: 'wake', ...edge.reader, edge: cause };
    });
  await Promise.all([
    scope.post.now(wakes),
    cursor !== undefined && scope.post.fanOut({ ...request, cursor }),
  ]);
}

/** Wakes those who read an object and, if it may have joined a list, those who list its kind. */
export async function wakeReaders(
  scope: Scope,
  { object, version, change }: Changed,
): Promise<void> {
  const topic = objectTopic(object);
  const lists =
    change === 'membership' ? [listTopic(object), listTopic(object, object.namespace)] : [];
  await Promise.all([
    fanOut(scope, { topic, version, variant: change === 'status' ? wholeObject : undefined }),
    ...[...new Set(lists)].map((list) => fanOut(scope, { topic: list, version, member: topic })),
  ]);
}
