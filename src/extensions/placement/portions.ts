// What a controller has returned for other clusters, sorted by cluster.
import { ChildError, kindFor, maxChildren, prepareChildren } from '../../shared/apply/children.ts';
import { entryFor, type InventoryEntry } from '../../shared/apply/inventory.ts';
import { objectText, type KubeObject, type Live } from '../../shared/kube/objects.ts';
import { selectorText } from '../../shared/kube/selectors.ts';
import type { AnyController, AnyShare } from '../../shared/kit/controller.ts';

export const anyNamespace = '*';

export interface WantedInCluster {
  shares: AnyShare[];
  entries: InventoryEntry[];
}

/** Throws if a child is invalid, so that no cluster is asked for what none could apply. */
export function wantedByCluster(
  owner: Live,
  controller: AnyController,
  remote: readonly AnyShare[],
): Map<string, WantedInCluster> {
  const count = remote.reduce((sum, { children }) => sum + children.length, 0);
  if (count > maxChildren) {
    throw new ChildError(
      'TooManyChildren',
      `${objectText(owner)} would have ${count} children in other clusters, and the limit is ${maxChildren}. Split it in two.`,
    );
  }
  const byCluster = Map.groupBy(
    remote.filter(({ children }) => children.length > 0),
    ({ cluster }) => cluster,
  );
  return new Map(
    Array.from(byCluster, ([cluster, shares]) => {
      const children = shares.flatMap((share) =>
        selectorText(share.namespaces) === undefined
          ? share.children
          : copiedTo([anyNamespace], share, controller),
      );
      const entries = prepareChildren(owner, remotePolicy(controller), { children }).map(
        ({ desired }) => entryFor(cluster, desired, false),
      );
      return [cluster, { shares, entries }];
    }),
  );
}

export const remotePolicy = (controller: AnyController): AnyController => ({
  ...controller,
  allowCrossNamespace: true,
});

/** A child that is cluster-scoped, or names its namespace, is made once. */
export function copiedTo(
  namespaces: readonly string[],
  { children }: AnyShare,
  controller: AnyController,
): KubeObject[] {
  return children.flatMap((child) =>
    kindFor(controller, child)?.namespaced && child.metadata.namespace === undefined
      ? namespaces.map((namespace) => ({ ...child, metadata: { ...child.metadata, namespace } }))
      : child,
  );
}
