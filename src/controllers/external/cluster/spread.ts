// Decides in which namespaces an object of a cluster kind has a child.
import {
  appliedKeys,
  type Context,
  type KubeObject,
  type Live,
  type Outcome,
} from '../../../shared/index.ts';
import { Namespace } from '../../../shared/kinds.ts';
import { adoptAnnotation } from '../adoption/annotations.ts';
import { companionName } from '../generated/companion.ts';
import { generatedAnnotation, isMarked, markOf } from '../generated/mark.ts';
import type { Placement, Provisioning } from '../kinds/cluster.ts';
import { isForceSync, picked } from '../target/metadata.ts';
import { listed } from '../text.ts';
import { isChildOf, liveChild, type Owner, type SpreadContext, type Wanted } from './children.ts';
import { leaving } from './leaving.ts';

interface Spread extends Pick<Outcome, 'ready' | 'pending' | 'stalled' | 'after'> {
  children: KubeObject[];
  patches: KubeObject[];
  status: Provisioning;
}

/** A namespace that has a namesake of somebody else's is reported, and holds up no other. */
export async function spread(owner: Owner, wanted: Wanted, ctx: SpreadContext): Promise<Spread> {
  const { kind, name, spec, labels, annotations } = wanted;
  const places = await Promise.all(
    (await namespacesOf(owner.spec, ctx)).map(async (namespace) => ({
      namespace,
      live: await liveChild(kind, { namespace, name }, ctx),
    })),
  );
  const { free = [], taken = [] } = Object.groupBy(places, ({ live }) =>
    !live || isChildOf(owner, live, ctx.fieldManager) ? 'free' : 'taken',
  );

  // A restored object may make a child before the child's own backup arrives. The child is then marked
  // in advance, so that it waits for its generated values.
  const awaited = awaitedNamespaces(owner);
  const marksChild = (namespace: string, child: Live | undefined): boolean => {
    if (!child) return awaited.has(namespace);
    const applied = appliedKeys(child, ctx.fieldManager, 'metadata', 'annotations');
    return applied.includes(generatedAnnotation);
  };
  const mark = { [generatedAnnotation]: companionName({ kind: kind.kind, metadata: { name } }) };
  const requests = picked(
    owner.metadata.annotations,
    (key) => isForceSync(key) || key === adoptAnnotation,
  );
  const children = free.map(({ namespace, live }) => {
    const all = { ...annotations, ...requests, ...(marksChild(namespace, live) && mark) };
    return { metadata: { namespace, name, labels, annotations: all }, spec };
  });
  const provisionedNamespaces = free.map(({ namespace }) => namespace);
  const { kept, refusal } = await leaving(owner, wanted, new Set(provisionedNamespaces), ctx);
  const byName = new Map(
    [...children, ...kept].map((child) => [
      `${child.metadata.namespace ?? ''}/${child.metadata.name}`,
      child,
    ]),
  );
  const marked = free.flatMap(({ namespace, live }) => (live && isMarked(live) ? namespace : []));
  // A namespace that has not been restored yet stays in the owner's own mark.
  const ownMark = [...awaited.union(new Set(marked))].sort().join(',');
  const writes = {
    children: [...byName.values()].map((child) => ({
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      ...child,
    })),
    patches: ownMark ? [markOf(owner, ownMark)] : [],
  };

  const title = `${kind.kind} ${name}`;
  const reason = `${title} already exists, and is not this ${owner.kind}'s`;
  const failed = taken.map(({ namespace }) => ({ namespace, reason }));
  const status = {
    provisionedNamespaces,
    failedNamespaces: failed.length > 0 ? failed : undefined,
  };
  const leavingNamespaces = kept.map(({ metadata }) => metadata.namespace ?? '');
  if (refusal) {
    const { ticket: deletionTicket, after, message: cap } = refusal;
    const message = `The spec would delete the targets in ${listed(leavingNamespaces)}, but they are kept. ${cap}`;
    const stalled = { reason: 'DeletionCapped', message };
    return { ...writes, status: { ...status, leavingNamespaces, deletionTicket }, stalled, after };
  }
  if (failed.length > 0) {
    const message = `${reason}, in: ${listed(failed.map(({ namespace }) => namespace))}. Delete it there, or choose another name.`;
    return { ...writes, status, stalled: { reason: 'Conflict', message } };
  }
  if (kept.length > 0) {
    const message = `Waiting for the targets in ${listed(leavingNamespaces)} to be released.`;
    return { ...writes, status, pending: { reason: 'Progressing', message } };
  }
  const message = `${title} is in ${free.length} ${free.length === 1 ? 'namespace' : 'namespaces'}.`;
  return { ...writes, status, ready: { reason: 'Provisioned', message } };
}

/** Those that are marked, and have not been served since a restore. */
function awaitedNamespaces({ metadata, status }: Owner): Set<string> {
  const marked = new Set(metadata.annotations?.[generatedAnnotation]?.split(','));
  return marked.difference(new Set(status?.provisionedNamespaces));
}

/** In order, and without those that are being deleted, in which nothing can be created. */
export async function namespacesOf(
  { namespaceSelector, namespaceSelectors = [], namespaces = [] }: Placement,
  ctx: Context<typeof Namespace>,
): Promise<string[]> {
  const selectors = [...namespaceSelectors, ...(namespaceSelector ? [namespaceSelector] : [])];
  const found = await Promise.all([
    ...selectors.map((labelSelector) => ctx.list(Namespace, { labelSelector })),
    ...namespaces.map(async (name) => (await ctx.get(Namespace, { name })) ?? []),
  ]);
  const living = found.flat().filter(({ metadata }) => !metadata.deletionTimestamp);
  return [...new Set(living.map(({ metadata }) => metadata.name))].sort();
}
