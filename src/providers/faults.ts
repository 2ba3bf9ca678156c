import { KubeError, RetryableError, TerminalError } from '../shared/index.ts';
import { errorName, stackFrames } from '../shared/util/errors.ts';

export function invalidKey(key: string, expected: string): TerminalError {
  return invalidRef(`${JSON.stringify(key.slice(0, 600))} is not ${expected}.`);
}

export const invalidRef = (message: string): TerminalError =>
  new TerminalError('InvalidRemoteRef', message);

export const invalidBackend = (message: string): TerminalError =>
  new TerminalError('InvalidBackend', message);

/** For an app's own provider, whose types a build does not check. */
export const providerError = (fault: string): TerminalError =>
  new TerminalError('ControllerError', `The backend's provider ${fault}.`);

/** The cause is a code or words of ours. A store's own message might quote anything. */
export function unavailable(action: string, cause: string, fix = 'It will be tried again.'): Error {
  return new RetryableError('BackendUnavailable', `Cannot ${action} (${cause}). ${fix}`);
}

export const isUnavailable = (error: unknown): boolean =>
  error instanceof RetryableError && error.reason === 'BackendUnavailable';

export function denied(action: string, cause: string, fix: string): Error {
  return new RetryableError('AccessDenied', `Cannot ${action} (${cause}). ${fix}`);
}

/** What a provider or a generator throws by accident may quote a value, so only its name and stack go on. */
export function throwWithoutValues(error: unknown): never {
  if ([TerminalError, RetryableError, KubeError].some((Known) => error instanceof Known))
    throw error;
  const message = 'Its message is withheld, as it may hold a value; the log has its stack.';
  const stack = [message, ...stackFrames(error)].join('\n');
  throw Object.assign(new Error(message), { name: errorName(error), stack });
}
