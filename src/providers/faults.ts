import { RetryableError, TerminalError } from '../shared/index.ts';

export function invalidKey(key: string, expected: string): TerminalError {
  return invalidRef(`${JSON.stringify(key.slice(0, 600))} is not ${expected}.`);
}

export const invalidRef = (message: string): TerminalError =>
  new TerminalError('InvalidRemoteRef', message);

export const invalidBackend = (message: string): TerminalError =>
  new TerminalError('InvalidBackend', message);

/** The cause is a code or words of ours. A store's own message might quote anything. */
export function unavailable(
  action: string,
  cause: string,
  mend = 'It will be tried again.',
): Error {
  return new RetryableError('BackendUnavailable', `Cannot ${action} (${cause}). ${mend}`);
}

export function denied(action: string, cause: string, mend: string): Error {
  return new RetryableError('AccessDenied', `Cannot ${action} (${cause}). ${mend}`);
}
