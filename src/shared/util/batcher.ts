interface SharedCall<In, Out> {
  inputs: In[];
  result: Promise<Out>;
  hasStarted: boolean;
}

/**
 * Lets callers share calls. Those who come while one is under way go together in the next, so each is
 * served by a call that began after it asked, and one who comes alone does not wait.
 */
export class Batcher<In, Out> {
  readonly #latest = new Map<string, SharedCall<In, Out>>();

  /** Callers with the same route must give the same `call`. */
  join(route: string, input: In, call: (inputs: In[]) => Promise<Out>): Promise<Out> {
    const latest = this.#latest.get(route);
    if (latest && !latest.hasStarted) {
      latest.inputs.push(input);
      return latest.result;
    }
    const start = (): Promise<Out> => {
      shared.hasStarted = true;
      return call(shared.inputs);
    };
    const result = Promise.allSettled([latest?.result]).then(start);
    const shared = { inputs: [input], result, hasStarted: false };
    this.#latest.set(route, shared);
    return result;
  }
}

/** For reads, which need no input. The result is the same object for all who share it. */
export function sharedCalls<Out>(): (route: string, call: () => Promise<Out>) => Promise<Out> {
  const batcher = new Batcher<undefined, Out>();
  return (route, call) => batcher.join(route, undefined, call);
}
