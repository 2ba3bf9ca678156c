import type { ClusterMessage } from '../../messages/cluster-message.ts';
import type { Scope } from '../cell.ts';
import type { Result } from '../../kit/conditions.ts';

export const gone: Result = { state: 'stalled', reason: 'Gone', message: 'It does not exist.' };

export const unserved: Result = {
  state: 'stalled',
  reason: 'NoController',
  message: "The cell's app has no controller for its kind.",
};

/** Tells whoever waits on one of the messages how it went. `of` is how many answer each. */
export async function answer(
  { ledger }: Scope,
  messages: readonly ClusterMessage[],
  verdict: Result,
  { controller = '-', of = 1 } = {},
): Promise<void> {
  const requests = messages.flatMap((each) => (each.type === 'wake' && each.request) || []);
  await Promise.all(requests.map((id) => ledger.putAnswer(id, controller, { ...verdict, of })));
}
