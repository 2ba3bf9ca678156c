import { ChildError } from '../apply/children.ts';
import type { InventoryEntry } from '../apply/inventory.ts';
import { RetryableError, TerminalError } from '../kit/errors.ts';
import type { PlacementStatus } from '../kit/placement-status.ts';
import { hasStatus, InvalidRequestError, KubeError } from '../kube/errors.ts';
import { UnresolvedError } from '../references/targets.ts';
import { errorName } from '../util/errors.ts';

/** How a reconcile stands. */
export interface Result {
  state: 'ready' | 'progressing' | 'retrying' | 'stalled';
  reason: string;
  message: string;
  /** Seconds until the next reconcile, unless this one is to be retried. */
  after?: number;
}

/** What a status is to say. What is left out stays as it is, so a failure still shows what is in use. */
export interface StatusUpdate {
  result: Result;
  fields?: object;
  inventory?: InventoryEntry[];
  remote?: PlacementStatus[];
  /** The spec was not acted on, so the generation that was observed stays as it is. */
  isUnobserved?: boolean;
}

export const succeeded: Result = { state: 'ready', reason: 'Succeeded', message: 'Up to date.' };

export function isFailure({ state }: Result): boolean {
  return state === 'retrying' || state === 'stalled';
}

/** An Event's note may be no longer. */
const maxMessageLength = 1024;

export function clipped(result: Result): Result {
  return { ...result, message: result.message.slice(0, maxMessageLength).toWellFormed() };
}

/** Decides what a failure means. Once values have been read, a stranger's message may quote one. */
export function resultOfError(error: unknown, sawValues: boolean): Result {
  return clipped(classify(error, sawValues));
}

/** For a failure whose fix would wake nobody. It is tried again even if it looks terminal. */
export function retryAfterError(error: unknown): Result {
  return { ...resultOfError(error, true), state: 'retrying' };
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
      ? `The controller threw ${error.name}: ${error.message}`
      : `The controller threw ${errorName(error)}. Its message is withheld, as it may hold a value; the log has its stack.`;
  return { state: 'retrying', reason: 'ControllerError', message };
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

/** A failure of the host in the middle of a controller's work is not the controller's. */
export function viaHost<T>(
  action: string,
  work: Promise<T>,
  reason = 'LedgerUnavailable',
): Promise<T> {
  return work.catch((error: unknown) => {
    if (error instanceof RetryableError || error instanceof TerminalError) throw error;
    throw new RetryableError(reason, `Cannot ${action} (${errorName(error)}).`);
  });
}

/** For a controller that does what it has not declared. */
export function undeclared(fault: string): TerminalError {
  return new TerminalError('ControllerError', `The controller ${fault}.`);
}
