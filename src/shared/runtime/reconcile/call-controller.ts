import { createContext, Script } from 'node:vm';
import type { Awaitable } from '../../kit/controller.ts';
import { RetryableError } from '../../kit/errors.ts';
import type { Live } from '../../kube/objects.ts';
import { errorName } from '../../util/errors.ts';
import { untilAborted } from '../../util/waiting.ts';
import type { Run } from './run.ts';

const script = new Script('work()', { filename: 'node_modules/outrigger/busy-guard' });
const scope = createContext();

/** Calls one of a controller's functions with a parsed copy of the object, for as long as it has time. */
export async function callController<T>(
  run: Run,
  object: Live,
  call: (typed: Live) => Awaitable<T>,
): Promise<T> {
  const work = (): Awaitable<T> => call(run.controller.kind.parse(structuredClone(object)));
  try {
    return await untilAborted(run.signal, async () =>
      run.controller.isUnguarded ? work() : unlessBusy(run.host.settings.busySeconds, work),
    );
  } catch (error) {
    run.hasControllerThrown = true;
    throw error;
  }
}

/**
 * Stops work that keeps the thread to itself, which no signal can, and which would take the whole
 * batch with it. This reaches only as far as the work's first `await`.
 */
function unlessBusy<T>(seconds: number, work: () => T): T {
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
