import { codedError } from '../../shared/util/errors.ts';
import {
  calls,
  Response,
  type CallName,
  type InputOf,
  type OutputOf,
  type Request,
} from '../gateway/protocol.ts';

/** Carries one request to the cell's gateway, and returns its answer. */
export type Invoke = (request: Request, signal: AbortSignal) => Promise<unknown>;

/** Time for a cold start. A reconcile that waits this long for a cell that is cut off can still finish. */
const patienceMs = 6000;

/** Calls the cell's gateway. */
export class CellClient {
  /** The last call was answered. */
  isConnected = false;
  /** The cell lacks something that it should have been told. Whoever catches up resets this. */
  hasMissedCalls = false;
  readonly #invoke: Invoke;

  constructor(invoke: Invoke) {
    this.#invoke = invoke;
  }

  async call<Name extends CallName>(
    call: Name,
    input: InputOf<Name>,
    signal = AbortSignal.timeout(patienceMs),
  ): Promise<OutputOf<Name>> {
    const [answer] = await Promise.allSettled([this.#invoke({ v: 1, call, input }, signal)]);
    this.isConnected = answer.status === 'fulfilled';
    if (answer.status === 'rejected') throw answer.reason;
    const { output, failure } = Response.parse(answer.value);
    if (failure !== undefined) throw codedError(failure, 'The cell has refused a call');
    return calls[call][1].parse(output) as OutputOf<Name>;
  }
}
