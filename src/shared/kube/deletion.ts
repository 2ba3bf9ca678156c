import { groupOf, type Resource } from './kind.ts';
import type { Live } from './objects.ts';

/** The API server lets these end in their own time, with no finalizer in their metadata. */
const gracefulKinds = ['/Pod', '/Namespace', 'apiextensions.k8s.io/CustomResourceDefinition'];

export function isDeletedGracefully(resource: Pick<Resource, 'apiVersion' | 'kind'>): boolean {
  return gracefulKinds.includes(`${groupOf(resource)}/${resource.kind}`);
}

export function mayOutlastDeletion(live: Live): boolean {
  return isDeletedGracefully(live) || (live.metadata.finalizers ?? []).length > 0;
}
