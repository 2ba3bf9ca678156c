import pLimit from 'p-limit';
import { applySet } from '../../shared/apply/apply-set.ts';
import type { ChildSet, SetIo } from '../../shared/apply/child-set.ts';
import { kindFor } from '../../shared/apply/children.ts';
import type { InventoryEntry } from '../../shared/apply/inventory.ts';
import type { AnyShare } from '../../shared/kit/controller.ts';
import { RetryableError, type Kind, type KubeObject, type Live } from '../../shared/index.ts';
import { Namespace } from '../../shared/kube/built-in.ts';
import { selectorText } from '../../shared/kube/selectors.ts';
import type { Reconcile } from '../../shared/runtime/reconcile/run.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { anyNamespace, copiedTo, remotePolicy } from './portions.ts';

export interface Placing {
  run: Reconcile;
  owner: Live;
  /** Hears of each object that is found or made under a child's name. */
  saw(live: Live): void;
}

const namespacesAtOnce = 10;

/**
 * Makes a hub's children in one cluster exactly these. Each namespace that a selector picks, or did, is a set of its
 * own, so that one tenant cannot keep the others from being updated or pruned.
 */
export async function place(
  placing: Placing,
  shares: readonly AnyShare[],
  listed: readonly InventoryEntry[],
): Promise<void> {
  const [children, entries] = await Promise.all([
    Promise.all(shares.map((share) => childrenOf(placing, share))),
    Promise.all(listed.map((entry) => instancesOf(placing.run, entry))),
  ]);
  const wanted = Map.groupBy(children.flat(), ({ metadata }) => metadata.namespace);
  const inventory = Map.groupBy(entries.flat(), ({ namespace }) => namespace);
  const isCopied = listed.some(({ namespace }) => namespace === anyNamespace);
  if (!isCopied) return applyAmong(placing, children.flat(), entries.flat());
  const limit = pLimit(namespacesAtOnce);
  const namespaces = [...new Set([...wanted.keys(), ...inventory.keys()])];
  await finishAll(
    namespaces.map((each) =>
      limit(applyAmong, placing, wanted.get(each) ?? [], inventory.get(each) ?? []),
    ),
  );
}

/** Deletes children whatever has been done to them. Not even a finalizer keeps one: a binding grants until it is gone. */
export async function withdraw(
  run: Reconcile,
  listed: readonly InventoryEntry[],
  isOurs: (live: Live) => boolean,
): Promise<void> {
  const { kube, objects, audit, fieldManager } = run;
  async function remove(entry: InventoryEntry): Promise<void> {
    const kind = kindOf(run, entry);
    const live = await objects.child(kind, entry);
    if (!live || !isOurs(live)) return;
    if (!live.metadata.deletionTimestamp) await kube.delete(kind, live.metadata);
    const kept = live.metadata.finalizers?.length ? await kube.get(kind, entry) : undefined;
    if (kept?.metadata.uid === live.metadata.uid)
      await kube.patch(kind, kept.metadata, { metadata: { finalizers: null } }, { fieldManager });
    await objects.childWritten(kind, live.metadata, undefined);
    audit.wrote('Deleted', live);
  }
  const entries = await Promise.all(listed.map((entry) => instancesOf(run, entry)));
  const limit = pLimit(namespacesAtOnce);
  await finishAll(entries.flat().map((entry) => limit(remove, entry)));
}

async function applyAmong(
  placing: Placing,
  children: KubeObject[],
  inventory: InventoryEntry[],
): Promise<void> {
  const { run, owner } = placing;
  const { kube, objects, audit, fieldManager, rivals } = run;
  const set: ChildSet = {
    cluster: run.host.cluster.name,
    owner,
    isRemote: true,
    fieldManager,
    rivals,
    policy: remotePolicy(run.controller),
    inventory,
    namesakeKind: undefined,
    isUnsettled: false,
  };
  const io: SetIo = {
    kube,
    async read(kind, ref) {
      const live = await objects.child(kind, ref);
      if (live) placing.saw(live);
      return live;
    },
    // The hub has listed them before it asked for them.
    saveInventory: () => Promise.resolve(),
    async changed({ action, kind, object }) {
      placing.saw(object);
      await objects.childWritten(kind, object.metadata, action === 'Deleted' ? undefined : object);
      audit.wrote(action, object);
    },
  };
  await applySet(set, { children }, io);
}

async function childrenOf({ run, owner }: Placing, share: AnyShare): Promise<KubeObject[]> {
  const labelSelector = selectorText(share.namespaces);
  const { namespace } = owner.metadata;
  if (labelSelector === undefined)
    return namespace ? copiedTo([namespace], share, run.controller) : [...share.children];
  const namespaces = (await run.objects.list(Namespace, { labelSelector }))
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map(({ metadata }) => metadata.name);
  return copiedTo(namespaces, share, run.controller);
}

function kindOf(run: Reconcile, entry: InventoryEntry): Kind {
  const kind = kindFor(run.controller, entry);
  if (!kind)
    throw new RetryableError(
      'KindUndeclared',
      `${entry.kind} must stay under \`owns\` until its children are gone.`,
    );
  return kind;
}

/** A namespace may have left the selector, so the copies are looked for in all. Only our own are pruned. */
async function instancesOf(run: Reconcile, entry: InventoryEntry): Promise<InventoryEntry[]> {
  const kind = kindOf(run, entry);
  if (entry.namespace !== anyNamespace) return [entry];
  const fieldSelector = `metadata.name=${entry.name.replace(/[\\,=]/g, '\\$&')}`;
  const copies = await run.kube.list(kind, { fieldSelector });
  return copies.map(({ metadata: { namespace } }) => ({ ...entry, namespace }));
}
