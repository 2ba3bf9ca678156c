import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import type { LocalCluster } from '../src/local/cell.ts';
import type { Resource } from '../src/shared/kube/kind.ts';
import type { Live } from '../src/shared/kube/objects.ts';
import { collectionPath, withQuery } from '../src/shared/kube/paths.ts';

/** Long enough for the slowest contender to get through the largest workload. */
export const patienceMs = 20 * 60_000;

/** Follows one kind in one namespace by a watch, so that a change is seen at once and costs no poll. */
export class Observer implements Disposable {
  readonly #objects = new Map<string, Live>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #end = new AbortController();
  readonly #signal: AbortSignal;

  constructor(cluster: LocalCluster, kind: Resource, namespace: string, signal: AbortSignal) {
    this.#signal = AbortSignal.any([signal, this.#end.signal]);
    const query = { watch: true, resourceVersion: '0' };
    const path = withQuery(collectionPath(kind, namespace), query);
    this.#follow(cluster, path).catch((error: unknown) => this.#end.abort(error));
  }

  /** Resolves once each of the named objects has passed the test. */
  async until(names: readonly string[], test: (object: Live) => boolean): Promise<void> {
    const signal = AbortSignal.any([this.#signal, AbortSignal.timeout(patienceMs)]);
    for (const name of names) {
      const passes = (object = this.#objects.get(name)): boolean => Boolean(object && test(object));
      while (!passes()) await once(this.#changes, name, { signal });
    }
  }

  [Symbol.dispose](): void {
    this.#end.abort();
  }

  /** The server drops a watch that falls behind. A new one starts with every object again. */
  async #follow({ transport }: LocalCluster, path: string): Promise<never> {
    for (;;) {
      const request = { method: 'GET', path, headers: {}, streaming: true } as const;
      const { status, body } = await transport(request, this.#signal);
      if (status !== 200) throw new Error(`Cannot watch ${path}: ${status}`);
      for await (const line of createInterface({ input: body })) {
        const { object } = JSON.parse(line) as { object: Live };
        this.#objects.set(object.metadata.name, object);
        this.#changes.emit(object.metadata.name);
      }
    }
  }
}
