// Returned to its queue, a message would block its group. A delayed copy blocks nothing.
import { loggable } from '../../shared/kube/errors.ts';
import { subjectOf, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { LogFields } from '../../shared/util/system.ts';
import { retrySeconds } from '../../shared/util/waiting.ts';
import { sendToNotify, type Cell } from './cell.ts';
import { queueSettings, type Delivery } from './queues.ts';

export interface Received extends Delivery {
  message: ClusterMessage;
}

/** In a busy queue no batch may ever be its own. */
const mostWaits = 2;

export function isHopeless({ settings }: Cell, { attempt = 0, suspect }: ClusterMessage): boolean {
  const deliveries = suspect?.deliveries ?? 0;
  return attempt > settings.maxDeferrals || deliveries >= queueSettings.cluster.maxReceiveCount;
}

export function defer(cell: Cell, received: Received, error: unknown): Promise<void> {
  const attempt = (received.message.attempt ?? 0) + 1;
  const message = { ...received.message, attempt };
  return sendAgain(cell, { ...received, message }, retrySeconds(cell, attempt), loggable(error));
}

/** An endless loop in one subject's work ends the whole invocation, and nothing tells in whose. */
export function isSuspect({ receiveCount, message: { suspect } }: Received): boolean {
  return receiveCount > 1 || (suspect !== undefined && suspect.waits < mostWaits);
}

/** Each subject comes back at a time of its own, so that only the guilty one ends as a dead letter. */
export async function setApart(
  cell: Cell,
  group: readonly Received[],
  place: number,
): Promise<void> {
  const why = { cause: 'It may have ended an invocation, and is to be handled alone.' };
  const copies = group.map((each) =>
    isSuspect(each) ? { ...each, message: suspected(each) } : each,
  );
  await Promise.all(copies.map((each) => sendAgain(cell, each, 1 + place, why)));
}

function suspected({ message, receiveCount }: Received): ClusterMessage {
  const { deliveries = 0, waits = 0 } = message.suspect ?? {};
  const suspect = {
    deliveries: deliveries + receiveCount - 1,
    waits: receiveCount > 1 ? 0 : waits + 1,
  };
  return { ...message, suspect };
}

async function sendAgain(
  cell: Cell,
  { message, queueArn }: Received,
  seconds: number,
  why: LogFields,
): Promise<void> {
  cell.log.warn('Put a message off', { queueArn, subject: subjectOf(message), ...why });
  // The next heartbeat is on its way, and a late one would vouch for a watcher that may be dead.
  if (message.type === 'heartbeat') return;
  await sendToNotify(cell, { v: 1, type: 'later', queueArn, message }, seconds);
  cell.metrics.count('deferrals_total');
}
