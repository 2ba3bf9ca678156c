import { RetryableError, TerminalError } from '../../shared/index.ts';
import { Namespace } from '../../shared/kinds.ts';
import { isReleased } from '../external/adoption/annotations.ts';
import { deleteAll } from './deletion.ts';
import { awaitsHandover } from './handover.ts';
import type { PushInputs } from './inputs.ts';

const wayOut = 'To delete this object and keep the remote keys, set spec.deletionPolicy to None.';

/** For a PushSecret that is being deleted. */
export async function cleanup(inputs: PushInputs): Promise<void> {
  const { object, ctx } = inputs;
  const { pushed = [], deletionTicket } = object.status ?? {};
  if (object.spec.deletionPolicy === 'None' || isReleased(object) || awaitsHandover(object)) return;
  const refusal = await deleteAll(pushed, inputs).catch(async (error: unknown) => {
    if (!(error instanceof TerminalError || error instanceof RetryableError)) throw error;
    if (await hasGoneWithNamespace(error, inputs)) {
      const locations = pushed.map(({ location }) => location);
      ctx.log.warn('Left remote keys, as their backend went with the namespace', { locations });
      return undefined;
    }
    error.message = `The pushed keys cannot be deleted. ${error.message} ${wayOut}`;
    throw error;
  });
  if (!refusal) return;
  if (object.status && refusal.ticket !== deletionTicket)
    await inputs.saveStatus({ ...object.status, deletionTicket: refusal.ticket });
  throw new RetryableError(
    'DeletionCapped',
    `The pushed keys are not deleted. ${refusal.message} ${wayOut}`,
  );
}

/** Nothing can be created in a namespace that is being deleted, so to wait would hold it for ever. */
async function hasGoneWithNamespace(
  { reason }: { reason: string },
  { object, ctx }: PushInputs,
): Promise<boolean> {
  if (!['BackendNotFound', 'CredentialNotFound'].includes(reason)) return false;
  const namespace = await ctx.get(Namespace, { name: object.metadata.namespace ?? '' });
  return namespace?.metadata.deletionTimestamp !== undefined;
}
