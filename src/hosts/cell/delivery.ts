import { loggable } from '../../shared/kube/errors.ts';
import { digest } from '../../shared/util/digest.ts';
import type { Cell } from './cell.ts';
import type { Delivery } from './queues.ts';

/**
 * Moves a message that can never be handled: left to the redrive policy, it would block its group for
 * minutes. The body may hold anything, so it is not logged.
 */
export async function deadLetter(
  cell: Cell,
  url: string,
  delivery: Delivery,
  cause: string,
): Promise<void> {
  const { id, body, groupId } = delivery;
  await cell.queues.send(url, [{ body, groupId, deduplicationId: groupId && digest(id) }]);
  cell.log.error('Moved an unreadable or hopeless message to the dead-letter queue', {
    messageId: id,
    cause,
  });
  cell.metrics.count('dead_letters_total');
}

/** Runs the work for some deliveries, and returns their ids if they must be delivered again. */
export async function unfinished(
  { log }: Cell,
  deliveries: readonly Delivery[],
  work: () => Promise<void>,
): Promise<string[]> {
  try {
    await work();
    return [];
  } catch (error) {
    const messageIds = deliveries.map(({ id }) => id);
    log.error('Returning messages to their queue', { ...loggable(error), messageIds });
    return messageIds;
  }
}

/** A FIFO queue keeps its order only if all that follows a failure in its group is returned too. */
export function withFollowers(deliveries: readonly Delivery[], failedIds: string[]): string[] {
  const blocked = new Set<string | undefined>();
  return deliveries.flatMap(({ id, groupId }) => {
    if (failedIds.includes(id)) blocked.add(groupId);
    return blocked.has(groupId) ? id : [];
  });
}
