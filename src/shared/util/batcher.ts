interface Convoy<In, Out> {
  inputs: In[];
  result: Promise<Out>;
  hasLeft: boolean;
}

/**
 * Lets callers share calls. Those who come while one is under way go together in the next, so each is
 * served by a call that began after it asked, and one who comes alone does not wait.
 */
export class Batcher<In, Out> {
  readonly #latest = new Map<string, Convoy<In, Out>>();

  /** Callers with the same route must give the same `call`. */
  join(route: string, input: In, call: (inputs: In[]) => Promise<Out>): Promise<Out> {
    const latest = this.#latest.get(route);
    if (latest && !latest.hasLeft) {
      latest.inputs.push(input);
      return latest.result;
    }
    const leave = (): Promise<Out> => {
      convoy.hasLeft = true;
      return call(convoy.inputs);
    };
    const result = Promise.allSettled([latest?.result]).then(leave);
    const convoy = { inputs: [input], result, hasLeft: false };
    this.#latest.set(route, convoy);
    return result;
  }
}

/** For reads, which need no input. The result is the same object for all who share it. */
export function sharedCalls<Out>(): (route: string, call: () => Promise<Out>) => Promise<Out> {
  const convoys = new Batcher<undefined, Out>();
  return (route, call) => convoys.join(route, undefined, call);
}
