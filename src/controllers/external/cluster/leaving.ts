// What happens before an edit of a cluster kind takes targets away.
import { rolloutPolicyOf, type DeletionRefusal } from '../../../extensions/rollout-policy/api.ts';
import { appliedKeys, type Live, type ObjectOf } from '../../../shared/index.ts';
import { Namespace, Secret } from '../../../shared/kinds.ts';
import { companionName } from '../generated/companion.ts';
import { isMarked } from '../generated/mark.ts';
import type { SyncKind, SyncSpec } from '../kinds/sync.ts';
import { picked, type Texts } from '../target/metadata.ts';
import { pruneAnnotation } from '../target/target.ts';
import {
  isChildOf,
  liveChild,
  type Child,
  type Owner,
  type SpreadContext,
  type Wanted,
} from './children.ts';

type LiveChild = Live<ObjectOf<SyncKind>>;

export interface Leaving {
  /** To be applied in place of what the spec says of these children. */
  kept: Child[];
  /** Absent if they only wait to let go of their targets. */
  refusal?: DeletionRefusal;
}

const isOwner = ({ target }: SyncSpec): boolean => target.creationPolicy === 'Owner';

export async function leaving(
  owner: Owner,
  { controller, kind, name, spec }: Wanted,
  namespaces: ReadonlySet<string>,
  ctx: SpreadContext,
): Promise<Leaving> {
  const listed = (owner.status?.inventory?.[controller] ?? []).map(async (entry) => {
    const live = await liveChild(kind, entry, ctx);
    const isOwn =
      live && !live.metadata.deletionTimestamp && isChildOf(owner, live, ctx.fieldManager);
    return isOwn ? [live] : [];
  });
  const { staying = [], going = [] } = Object.groupBy(
    (await Promise.all(listed)).flat(),
    ({ metadata }) =>
      metadata.name === name && namespaces.has(metadata.namespace ?? '') ? 'staying' : 'going',
  );
  const pruned = await inLivingNamespaces(going, ctx);
  if (!isOwner(spec)) return { kept: await stillOwning(pruned, kind, ctx) };

  const renamed = staying.filter(
    (live) => (live.spec.target.name ?? name) !== (spec.target.name ?? name),
  );
  const losing = [...pruned, ...renamed].filter((live) => isOwner(live.spec));
  if (losing.length === 0) return { kept: [] };
  const names = losing.map(({ metadata }) => `${metadata.namespace ?? ''}/${metadata.name}`);
  const refusal = await rolloutPolicyOf(ctx).admitDeletion(owner.status?.deletionTicket, names);
  if (refusal) return { kept: losing.map((live) => asApplied(live, ctx)), refusal };
  await Promise.all(pruned.filter(isMarked).map((live) => keepCompanion(live, ctx)));
  return { kept: [] };
}

async function inLivingNamespaces(children: LiveChild[], ctx: SpreadContext): Promise<LiveChild[]> {
  const homes = await Promise.all(
    children.map(({ metadata }) => ctx.get(Namespace, { name: metadata.namespace ?? '' })),
  );
  return children.filter((_, index) => homes[index] && !homes[index].metadata.deletionTimestamp);
}

/** A child gets the new creation policy, and goes only once it has acted on that. */
async function stillOwning(
  children: LiveChild[],
  kind: SyncKind,
  ctx: SpreadContext,
): Promise<Child[]> {
  const waiting = children.map(async (live): Promise<Child[]> => {
    const child = asApplied(live, ctx);
    if (isOwner(live.spec)) {
      const target = {
        ...live.spec.target,
        creationPolicy: 'Orphan',
        deletionPolicy: 'Retain',
      } as const;
      return [{ ...child, spec: { ...child.spec, target } }];
    }
    const { metadata, status } = (await ctx.get(kind, live.metadata)) ?? live;
    return status?.observedGeneration === metadata.generation ? [] : [child];
  });
  return (await Promise.all(waiting)).flat();
}

function asApplied(live: LiveChild, { fieldManager }: SpreadContext): Child {
  const ours = (map: 'labels' | 'annotations'): Texts =>
    picked(live.metadata[map], (key) =>
      appliedKeys(live, fieldManager, 'metadata', map).includes(key),
    );
  const { namespace, name } = live.metadata;
  return {
    metadata: { namespace, name, labels: ours('labels'), annotations: ours('annotations') },
    spec: live.spec,
  };
}

/** Generated values cannot be read again, so they stay in case the namespace is selected again. */
async function keepCompanion(child: LiveChild, ctx: SpreadContext): Promise<void> {
  const { namespace } = child.metadata;
  const secrets = ctx.client(Secret);
  const companion = await secrets.get({ namespace, name: companionName(child) });
  if (!companion?.metadata.ownerReferences) return;
  const metadata = { ownerReferences: null, annotations: { [pruneAnnotation]: 'false' } };
  await secrets.patch(companion.metadata, { metadata });
}
