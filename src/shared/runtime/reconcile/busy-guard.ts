import { createContext, Script } from 'node:vm';
import { RetryableError } from '../../kit/errors.ts';
import { errorName } from '../../util/errors.ts';

const script = new Script('work()', { filename: 'node_modules/outrigger/busy-guard' });
const scope = createContext();

/**
 * Stops work that keeps the thread to itself, which no signal can, and which would take the whole
 * batch with it. This reaches only as far as the work's first `await`.
 */
export function unlessBusy<T>(seconds: number, work: () => T): T {
  scope.work = work;
  try {
    return script.runInContext(scope, {
      timeout: Math.ceil(seconds * 1000),
      displayErrors: false,
    }) as T;
  } catch (error) {
    if (errorName(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new RetryableError(
      'Timeout',
      `The controller computed for ${seconds} s without a break.`,
    );
  } finally {
    scope.work = undefined;
  }
}
