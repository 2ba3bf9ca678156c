import type { KubeClient } from '../kube/client.ts';
import type { KubeObject, Live, OwnerReference } from '../kube/objects.ts';
import type { Intent } from './apply-object.ts';
import { handedOver } from './managed-fields.ts';

/**
 * Leave to take over an object that exists, for a child or a patch of the same reconcile.
 * @beta
 */
export interface Adoption {
  /** The object's uid. */
  uid: string;
  /** The uid of the owner that it is taken from. Any other owner is still a conflict. */
  from?: string;
  /** Their fields become the controller's, so that the apply removes those that it leaves out. */
  fieldManagers?: readonly string[];
}

/** Clears the way for an apply, in one write. The object is as it was if there was nothing to clear. */
export async function takeOver(
  kube: KubeClient,
  { kind, desired, live, adoption }: Intent & { live: Live; adoption: Adoption },
  fieldManager: string,
): Promise<Live> {
  const { fieldManagers = [] } = adoption;
  const managedFields = handedOver(live, (entry) => fieldManagers.includes(entry.manager), {
    manager: fieldManager,
    operation: 'Apply',
  });
  const ownerReferences = relieved(live, desired, adoption.from);
  if (!managedFields && !ownerReferences) return live;
  const metadata = { managedFields, ownerReferences };
  return kube.patch(kind, live.metadata, { metadata }, { fieldManager });
}

/**
 * The last owner gives up control but keeps its reference, so that the garbage collector leaves the
 * object alone until both owners are gone. If the new owner sets none, that would be the only one.
 */
function relieved(
  { metadata: { ownerReferences = [] } }: Live,
  desired: KubeObject,
  from: string | undefined,
): OwnerReference[] | undefined {
  const last = ownerReferences.find(({ uid }) => uid === from);
  if (!last) return undefined;
  if (!desired.metadata.ownerReferences) return ownerReferences.filter((each) => each !== last);
  if (!last.controller) return undefined;
  const { apiVersion, kind, name, uid } = last;
  return ownerReferences.map((each) => (each === last ? { apiVersion, kind, name, uid } : each));
}
