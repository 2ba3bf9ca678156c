import pLimit from 'p-limit';
import { applySet } from '../../shared/apply/apply-set.ts';
import type { ChildSet, SetIo } from '../../shared/apply/child-set.ts';
import { kindFor } from '../../shared/apply/children.ts';
import { hasApplied } from '../../shared/apply/field-sets.ts';
import type { InventoryEntry } from '../../shared/apply/inventory.ts';
import type { AnyShare } from '../../shared/kit/controller.ts';
import type { Role } from '../../shared/kit/declarations.ts';
import { RetryableError } from '../../shared/kit/errors.ts';
import { Namespace } from '../../shared/kube/built-in.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import type { Kind } from '../../shared/kube/kind.ts';
import type { KubeObject, Live } from '../../shared/kube/objects.ts';
import { selectorText } from '../../shared/kube/selectors.ts';
import type { KeyWithHub } from '../../shared/messages/key.ts';
import type { ObjectReader } from '../../shared/runtime/dependencies/object-reader.ts';
import { childManagerOf } from '../../shared/runtime/reconcile/field-managers.ts';
import type { Audit } from '../../shared/runtime/reporting/audit.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { anyNamespace, copiedTo, remotePolicy } from './portions.ts';

/** A share in its cluster: all that is known with no word from the hub. */
export interface Site {
  role: Role;
  key: KeyWithHub;
  kube: KubeClient;
  cache: ObjectReader;
  audit: Audit;
}

export interface Placing extends Site {
  cluster: string;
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
    Promise.all(listed.map((entry) => instancesOf(placing, entry))),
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

export function isOwnWork({ role, key }: Site, live: Live): boolean {
  return hasApplied(live, childManagerOf(role.controller.name, key));
}

/** Deletes children whatever has been done to them. Not even a finalizer keeps one: a binding grants until it is gone. */
export async function withdraw(
  site: Site,
  listed: readonly InventoryEntry[],
  isOurs: (live: Live) => boolean,
): Promise<void> {
  const { role, key, kube, cache, audit } = site;
  const fieldManager = childManagerOf(role.controller.name, key);
  async function remove(entry: InventoryEntry): Promise<void> {
    const kind = kindOf(site, entry);
    const live = await cache.child(kind, entry);
    if (!live || !isOurs(live)) return;
    if (!live.metadata.deletionTimestamp) await kube.delete(kind, live.metadata);
    const kept = live.metadata.finalizers?.length ? await kube.get(kind, entry) : undefined;
    if (kept?.metadata.uid === live.metadata.uid)
      await kube.patch(kind, kept.metadata, { metadata: { finalizers: null } }, { fieldManager });
    await cache.childWritten(kind, live.metadata, undefined);
    audit.wrote('Deleted', live);
  }
  const entries = await Promise.all(listed.map((entry) => instancesOf(site, entry)));
  const limit = pLimit(namespacesAtOnce);
  await finishAll(entries.flat().map((entry) => limit(remove, entry)));
}

async function applyAmong(
  placing: Placing,
  children: KubeObject[],
  inventory: InventoryEntry[],
): Promise<void> {
  const { cluster, role, key, owner, kube, cache, audit } = placing;
  const set: ChildSet = {
    ...{ cluster, owner, inventory, isRemote: true, isUnsettled: false },
    ...{ policy: remotePolicy(role.controller), namesakeKind: undefined },
    fieldManager: childManagerOf(role.controller.name, key),
    rivals: new Map(role.siblings.map(({ name }) => [childManagerOf(name, key), name])),
  };
  const io: SetIo = {
    kube,
    async read(kind, ref) {
      const live = await cache.child(kind, ref);
      if (live) placing.saw(live);
      return live;
    },
    // The hub has listed them before it asked for them.
    saveInventory: () => Promise.resolve(),
    async changed({ action, kind, object }) {
      placing.saw(object);
      await cache.childWritten(kind, object.metadata, action === 'Deleted' ? undefined : object);
      audit.wrote(action, object);
    },
  };
  await applySet(set, { children }, io);
}

async function childrenOf({ cache, role, owner }: Placing, share: AnyShare): Promise<KubeObject[]> {
  const labelSelector = selectorText(share.namespaces);
  const { namespace } = owner.metadata;
  if (labelSelector === undefined)
    return namespace ? copiedTo([namespace], share, role.controller) : [...share.children];
  const namespaces = (await cache.list(Namespace, { labelSelector }))
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map(({ metadata }) => metadata.name);
  return copiedTo(namespaces, share, role.controller);
}

function kindOf({ role }: Site, entry: InventoryEntry): Kind {
  const kind = kindFor(role.controller, entry);
  if (!kind)
    throw new RetryableError(
      'KindUndeclared',
      `${entry.kind} must stay under \`owns\` until its children are gone.`,
    );
  return kind;
}

/** A namespace may have left the selector, so the copies are looked for in all. Only our own are pruned. */
async function instancesOf(site: Site, entry: InventoryEntry): Promise<InventoryEntry[]> {
  const kind = kindOf(site, entry);
  if (entry.namespace !== anyNamespace) return [entry];
  const fieldSelector = `metadata.name=${entry.name.replace(/[\\,=]/g, '\\$&')}`;
  const copies = await site.kube.list(kind, { fieldSelector });
  return copies.map(({ metadata: { namespace } }) => ({ ...entry, namespace }));
}
