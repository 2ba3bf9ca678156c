import * as z from 'zod';
import type { ClusterMessage } from '../../messages/cluster-message.ts';
import type { Host } from '../ports.ts';
import type { Result } from '../result.ts';

/** How one controller's reconcile went, for somebody who asked for it. */
export const Answer = z.object({
  state: z.enum(['ready', 'progressing', 'retrying', 'stalled']),
  reason: z.string(),
  message: z.string(),
  /** How many controllers answer. */
  of: z.number(),
});
export type Answer = z.infer<typeof Answer>;

export const gone: Result = { state: 'stalled', reason: 'Gone', message: 'It does not exist.' };

export const unserved: Result = {
  state: 'stalled',
  reason: 'NoController',
  message: "The cell's app has no controller for its kind.",
};

export const servedBy = (host: string): Result => ({
  state: 'stalled',
  reason: 'OtherHost',
  message: `A ${host} process holds the cluster's Lease, so this host does not serve it.`,
});

/** Tells whoever waits on one of the messages how it went. `of` is how many answer each. */
export async function answer(
  { derived }: Host,
  messages: readonly ClusterMessage[],
  { state, reason, message }: Result,
  { controller = '-', of = 1 } = {},
): Promise<void> {
  const requests = messages.flatMap((each) => (each.type === 'wake' && each.request) || []);
  const record = { state, reason, message, of };
  await Promise.all(
    requests.map((id) => derived.collection(Answer, 'answers', id).put(controller, record)),
  );
}
