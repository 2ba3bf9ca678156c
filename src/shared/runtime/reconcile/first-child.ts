// Most new objects have one child, of their own name, that does not exist yet. A creation fails unless that is so.
import { applySet } from '../../apply/apply-set.ts';
import type { ChildSet, SetIo } from '../../apply/child-set.ts';
import type { Wanted } from '../../apply/children.ts';
import type { InventoryEntry } from '../../apply/inventory.ts';
import { isRefusal } from '../../kube/errors.ts';
import { sameKind, type Kind } from '../../kube/kind.ts';
import type { Reconcile } from './run.ts';

/** Creates such a child without reading it first. Returns nothing if the set has to be applied as usual. */
export async function createUnread(
  run: Reconcile,
  set: ChildSet,
  wanted: Wanted,
  io: SetIo,
): Promise<InventoryEntry[] | undefined> {
  const { objects, wakeup } = run;
  const { namespace, name } = set.owner.metadata;
  const ref = { namespace, name };
  const kind = loneNamesakeKind(set, wanted);
  if (!kind || wakeup.last || set.isUnsettled || objects.hasRead(kind, ref)) return undefined;

  await objects.announceChild(kind, ref);
  try {
    return await applySet(set, wanted, {
      ...io,
      read: (other, at) =>
        sameKind(other, kind) ? Promise.resolve(undefined) : io.read(other, at),
      changed(change) {
        if (change.action === 'Created') objects.sawMissing(kind, ref);
        return io.changed(change);
      },
    });
  } catch (error) {
    // Whatever the server refused it for, one that is there is to be checked first.
    if (isRefusal(error) && (await objects.child(kind, ref))) return undefined;
    throw error;
  }
}

function loneNamesakeKind(
  { namesakeKind: kind, owner }: ChildSet,
  { children, patches }: Wanted,
): Kind | undefined {
  const [child, ...others] = children ?? [];
  if (!kind || !child || others.length > 0 || patches?.length) return undefined;
  const { name, namespace = owner.metadata.namespace } = child.metadata;
  const isNamesake = name === owner.metadata.name && namespace === owner.metadata.namespace;
  return isNamesake && sameKind(child, kind) ? kind : undefined;
}
