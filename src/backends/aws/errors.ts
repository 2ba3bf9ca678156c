import { errorName } from '../../shared/host/errors.ts';
import { RetryableError, TerminalError } from '../../shared/index.ts';
import type { Address } from '../grants.ts';

export const isDenied = (error: unknown): boolean =>
  ['AccessDeniedException', 'AccessDenied'].includes(errorName(error));

/** Says why a call failed. The service's own message is left out: nothing says what it may quote. */
export function backendError(action: string, error: unknown): Error {
  if (error instanceof RetryableError || error instanceof TerminalError) return error;
  const name = errorName(error);
  const failed = `Cannot ${action} (${name}).`;
  if (isDenied(error)) {
    return new RetryableError(
      'AccessDenied',
      `${failed} Check that it exists and that IAM allows it.`,
    );
  }
  if (['DecryptionFailure', 'InvalidKeyId'].includes(name)) {
    return new RetryableError(
      'AccessDenied',
      `${failed} Check that the reader role may use its KMS key.`,
    );
  }
  if (['ValidationException', 'InvalidParameterException'].includes(name)) {
    return new TerminalError('InvalidRemoteRef', `${failed} Check the key and the version.`);
  }
  return new RetryableError('BackendUnavailable', `${failed} It will be tried again.`);
}

/** A role may be allowed to read a key but not to ask for its version. Anything else is a failure. */
export function noVersion({ name, service }: Address, error: unknown): undefined {
  if (!isDenied(error)) throw backendError(`check the version of ${name} in ${service}`, error);
}
