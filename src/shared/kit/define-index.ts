import type { Kind } from '../kube/kind.ts';
import type { KubeObject, Live } from '../kube/objects.ts';

/** Finds the objects of a kind by something other than their names or labels. */
export interface Index<T extends KubeObject = KubeObject> {
  /** Tells it apart from the kind's other indexes in the app. */
  name: string;
  kind: Kind<T>;
  /** It must depend on the object alone. Digests of the keys are stored, so none may be a secret. */
  keys(object: Live<T>): readonly string[];
}

/** List an index under `reads`, and `ctx.lookup` can use it. */
export function defineIndex<T extends KubeObject>(index: Index<T>): Index<T> {
  return index;
}

export function isIndex(readable: Kind | Index): readable is Index {
  return 'keys' in readable;
}
