import pRetry from 'p-retry';
import { codedError, errorName } from '../../shared/util/errors.ts';

/**
 * A batch call of AWS can succeed for only some of its items, and the SDK does not retry the rest.
 * `send` returns those. If some are still left after the retries, this throws an error with the `code`.
 */
export function resendUntilAccepted<T>(
  items: T[],
  send: (items: T[]) => Promise<T[]>,
  { code, retries, signal }: { code: string; retries: number; signal?: AbortSignal },
): Promise<void> {
  let left = items;
  const attempt = async (): Promise<void> => {
    left = await send(left);
    if (left.length > 0) throw codedError(code, 'AWS did not accept all of a batch');
  };
  const shouldRetry = ({ error }: { error: Error }): boolean => errorName(error) === code;
  return pRetry(attempt, { retries, minTimeout: 50, randomize: true, shouldRetry, signal });
}
