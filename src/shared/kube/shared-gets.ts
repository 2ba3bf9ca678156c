import { sharedCalls } from '../util/batcher.ts';
import type { Kube } from './client.ts';
import type { Live } from './objects.ts';
import { objectPath } from './paths.ts';

/** Those who ask for an object at the same time share one read of it, and must not change it. */
export function sharedGets(kube: Pick<Kube, 'get'>): Kube['get'] {
  const share = sharedCalls<Live | undefined>();
  return async (resource, ref) => share(objectPath(resource, ref), () => kube.get(resource, ref));
}
