// Decides in which namespaces an object of a cluster kind has a child.
import type { KubeObject, Outcome } from '../../../shared/index.ts';
import { adoptAnnotation } from '../adoption/annotations.ts';
import { companionName } from '../generated/companion.ts';
import { generatedAnnotation, markOf } from '../generated/mark.ts';
import type { Provisioning } from '../kinds/cluster.ts';
import { isForceSync, picked } from '../target/metadata.ts';
import { listed } from '../text.ts';
import { isChildOf, liveChild, type Owner, type SpreadContext, type Wanted } from './children.ts';
import { leaving } from './leaving.ts';
import { Marks } from './marks.ts';
import { namespacesOf } from './namespaces.ts';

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

  const marks = new Marks(owner, ctx.fieldManager);
  const mark = { [generatedAnnotation]: companionName({ kind: kind.kind, metadata: { name } }) };
  const requests = picked(
    owner.metadata.annotations,
    (key) => isForceSync(key) || key === adoptAnnotation,
  );
  const children = free.map(({ namespace, live }) => {
    const all = { ...annotations, ...requests, ...(marks.isHandedDown(namespace, live) && mark) };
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
  const ownMark = marks.valueFor(free.map(({ live }) => live));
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
    const message = `The spec would delete the targets in ${listed(leavingNamespaces)}, and they stay. ${cap}`;
    const stalled = { reason: 'DeletionCapped', message };
    return { ...writes, status: { ...status, leavingNamespaces, deletionTicket }, stalled, after };
  }
  if (failed.length > 0) {
    const message = `${reason}, in: ${listed(failed.map(({ namespace }) => namespace))}. Delete it there, or choose another name.`;
    return { ...writes, status, stalled: { reason: 'Conflict', message } };
  }
  if (kept.length > 0) {
    const message = `Waiting for the targets in ${listed(leavingNamespaces)} to be let go of.`;
    return { ...writes, status, pending: { reason: 'Progressing', message } };
  }
  const message = `${title} is in ${free.length} ${free.length === 1 ? 'namespace' : 'namespaces'}.`;
  return { ...writes, status, ready: { reason: 'Provisioned', message } };
}
