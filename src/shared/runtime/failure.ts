import { ChildError } from '../apply/children.ts';
import { clipped, type Result } from '../kit/conditions.ts';
import { RetryableError, TerminalError } from '../kit/errors.ts';
import { hasStatus, InvalidRequestError, KubeError } from '../kube/errors.ts';
import { UnresolvedError } from '../references/targets.ts';
import { errorName } from '../util/errors.ts';

/** Decides what a failure means. After a pass has seen values, a stranger's message may quote one. */
export function resultOfError(error: unknown, sawValues: boolean): Result {
  return clipped(classify(error, sawValues));
}

function classify(error: unknown, sawValues: boolean): Result {
  if (
    error instanceof TerminalError ||
    error instanceof ChildError ||
    error instanceof UnresolvedError
  ) {
    const state = error.reason === 'ChildTerminating' ? 'progressing' : 'stalled';
    return { state, reason: error.reason, message: error.message };
  }
  if (error instanceof InvalidRequestError) {
    return { state: 'stalled', reason: 'InvalidRequest', message: error.message };
  }
  if (error instanceof RetryableError) {
    return { state: 'retrying', reason: error.reason, message: error.message };
  }
  if (error instanceof KubeError) {
    return isFinal(error)
      ? { state: 'stalled', reason: 'Rejected', message: error.message }
      : { state: 'retrying', reason: 'KubernetesError', message: error.message };
  }
  const message =
    error instanceof Error && !sawValues
      ? `${error.name}: ${error.message}`
      : `${errorName(error)}. Its message is withheld, as it may hold a value; the log has its stack.`;
  return {
    state: 'retrying',
    reason: 'ControllerError',
    message: `The controller threw ${message}`,
  };
}

/** Somebody else wrote between our read and our write. */
export function isLostRace(error: unknown): boolean {
  return hasStatus(error, 409) || (hasStatus(error, 422) && error.fields.includes('metadata.uid'));
}

/** Admission policies answer 422 too, but name no field, and nothing wakes us when they change. */
function isFinal(error: KubeError): boolean {
  const invalid = error.status === 422 && error.fields.length > 0 && !isLostRace(error);
  return invalid || error.status === 413;
}

/** A failure of the ledger in the middle of a controller's work is not the controller's. */
export function withLedger<T>(action: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw new RetryableError(
      'LedgerUnavailable',
      `Cannot ${action} in the ledger (${errorName(error)}).`,
    );
  });
}

/** The same for the state table. It shares the ledger's reason, as both are in DynamoDB. */
export function withState<T>(action: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    if (error instanceof RetryableError || error instanceof TerminalError) throw error;
    const message = `Cannot ${action} in the state table (${errorName(error)}).`;
    throw new RetryableError('LedgerUnavailable', message);
  });
}
