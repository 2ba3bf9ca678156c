import { RetryableError, TerminalError } from '../../shared/index.ts';
import { isKmsRefusal } from '../../shared/util/aws-client.ts';
import { errorName } from '../../shared/util/errors.ts';
import { denied, invalidBackend, invalidRef, unavailable } from '../faults.ts';
import type { Address } from './addresses.ts';

const unknownCaller =
  /^(InvalidClientTokenId|UnrecognizedClient|InvalidSignature|IncompleteSignature|SignatureDoesNotMatch|ExpiredToken|InvalidIdentityToken|IDPRejectedClaim|CredentialsProviderError)/;

const kmsFix =
  "Name its KMS key in the grant's kmsKeys or, if the backend has a role or keys of its own, allow them kms:Decrypt. The key must be enabled, and its policy must admit them.";

export const isDenied = (error: unknown): boolean =>
  ['AccessDeniedException', 'AccessDenied'].includes(errorName(error));

/** Says why a call failed. The service's own message is left out: nothing says what it may quote. */
export function backendError(action: string, error: unknown): Error {
  if (error instanceof RetryableError || error instanceof TerminalError) return error;
  const name = errorName(error);
  if (isKmsRefusal(error)) return denied(action, `${name}, from KMS`, kmsFix);
  if (isDenied(error)) return denied(action, name, 'Check that it exists and that IAM allows it.');
  if (unknownCaller.test(name)) return denied(action, name, "Check the backend's credentials.");
  if (/^(ValidationException|InvalidParameterException|InvalidFilter)/.test(name)) {
    return invalidRef(`Cannot ${action} (${name}). Check the key, the version and the tags.`);
  }
  if (['ValidationError', 'ERR_INVALID_CHAR'].includes(name)) {
    return invalidBackend(`Cannot ${action} (${name}). Check the backend's roles, tags and keys.`);
  }
  return unavailable(action, name);
}

/** For `catch`. */
export const failedTo =
  (action: string) =>
  (error: unknown): never => {
    throw backendError(action, error);
  };

/** For `catch`: an error with one of these names confirms that there is no such thing. */
export const missingIf =
  (...names: string[]) =>
  (error: unknown): undefined => {
    if (!names.includes(errorName(error))) throw error;
  };

/** A role may be allowed to read a key but not to ask for its version. Anything else is a failure. */
export function noVersion({ name, service }: Address, error: unknown): undefined {
  if (!isDenied(error)) throw backendError(`check the version of ${name} in ${service}`, error);
}
