import { codedError } from '../../shared/util/errors.ts';
import type { Clock } from '../../shared/util/system.ts';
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

/** One throttled or slow call is no outage. */
const cutOffMs = 10_000;

/** Calls the cell's gateway. */
export class CellClient {
  /** The last call was answered. */
  isConnected = false;
  /** Calls have been failing for a while. The next answer ends that. */
  isCutOff = false;
  /** The cell lacks something that it should have been told. Whoever catches up resets this. */
  hasMissedCalls = false;
  readonly #invoke: Invoke;
  readonly #clock: Clock;
  #failingSince: number | undefined;

  constructor(invoke: Invoke, clock: Clock) {
    this.#invoke = invoke;
    this.#clock = clock;
  }

  async call<Name extends CallName>(
    call: Name,
    input: InputOf<Name>,
    signal = AbortSignal.timeout(patienceMs),
  ): Promise<OutputOf<Name>> {
    const [answer] = await Promise.allSettled([this.#invoke({ v: 1, call, input }, signal)]);
    this.isConnected = answer.status === 'fulfilled';
    if (answer.status === 'rejected') this.#fail(answer.reason);
    const { output, failure } = Response.parse(answer.value);
    if (failure !== undefined) this.#fail(codedError(failure, 'The cell has refused a call'));
    [this.isCutOff, this.#failingSince] = [false, undefined];
    return calls[call][1].parse(output) as OutputOf<Name>;
  }

  #fail(error: unknown): never {
    this.#failingSince ??= this.#clock.now();
    this.isCutOff ||= this.#clock.now() - this.#failingSince >= cutOffMs;
    throw error;
  }
}
