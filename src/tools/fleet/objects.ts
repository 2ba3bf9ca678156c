// The objects that a cell serves in a cluster, and the status of each.
import {
  EsoClusterStore,
  EsoSecret,
  EsoStore,
  storeRefsOf,
} from '../../controllers/external/eso/kinds.ts';
import { isOurStore } from '../../controllers/external/in-place/stores.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { sameKind, type Kind, type Resource } from '../../shared/kube/kind.ts';
import { objectText, type Live } from '../../shared/kube/objects.ts';
import { keyOf, type Key } from '../../shared/messages/key.ts';
import { conditionsOf } from '../../shared/runtime/reporting/conditions.ts';
import { InputError } from '../generate/errors.ts';
import type { UserCluster } from '../migrate/cluster.ts';
import { discover, type NamedKind } from './kinds.ts';

export interface ObjectStatus extends Key {
  cluster: string;
  ready: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  /** When `ready` last changed. */
  since?: string;
}

const inPlaceKinds = [EsoSecret, EsoStore, EsoClusterStore];

const isEsos = (kind: Pick<Kind, 'apiVersion' | 'kind'>): boolean =>
  inPlaceKinds.some((each) => sameKind(each, kind));

/** Of any other kind, the Ready condition is not Outrigger's. */
export function listable(kind: NamedKind): NamedKind {
  if (kind.isOurs || isEsos(kind)) return kind;
  throw new InputError(`${kind.kind} is not one of the app's own kinds. Use kubectl for it.`);
}

/** Of some kinds, or else of all that the app defines. Of ESO's kinds, only those that are served in place. */
export async function listServed(
  cluster: UserCluster,
  namespace: string | undefined,
  only?: readonly Resource[],
): Promise<Live[]> {
  const kinds = only ?? [
    ...(await discover(cluster)).filter(({ isOurs }) => isOurs),
    ...inPlaceKinds,
  ];
  const wanted = kinds.filter(({ namespaced }) => namespaced || !namespace);
  const lists = wanted
    .filter((kind) => !isEsos(kind))
    .map((kind) => listIfThere(cluster, kind, namespace, [404]));
  const inPlace = wanted.some(isEsos) ? servedInPlace(cluster, namespace) : [];
  const all = (await Promise.all([...lists, inPlace])).flat();
  return all.filter((live) => wanted.some((kind) => sameKind(kind, live)));
}

/** A user need have no right to ESO's kinds. */
async function servedInPlace(cluster: UserCluster, namespace: string | undefined): Promise<Live[]> {
  const list = (kind: Kind): Promise<Live[]> => listIfThere(cluster, kind, namespace, [403, 404]);
  const stores = (await Promise.all([EsoStore, EsoClusterStore].map(list)))
    .flat()
    .filter((store) => isOurStore(EsoStore.parse(store)));
  if (stores.length === 0) return [];
  const ours = new Set(stores.map(objectText));
  const secrets = (await list(EsoSecret)).filter((live) =>
    storeRefsOf(EsoSecret.parse(live)).some(({ kind, name }) => {
      const within = kind === EsoStore.kind ? live.metadata.namespace : undefined;
      return ours.has(objectText({ kind, metadata: { name, namespace: within } }));
    }),
  );
  return [...secrets, ...stores];
}

function listIfThere(
  { kube }: UserCluster,
  kind: Resource,
  namespace: string | undefined,
  excused: number[],
): Promise<Live[]> {
  return kube.list(kind, kind.namespaced ? { namespace } : {}).catch((error: unknown) => {
    if (excused.some((status) => hasStatus(error, status))) return [];
    throw error;
  });
}

export function objectStatusOf(cluster: string, live: Live): ObjectStatus {
  const key = { cluster, ...keyOf(live, live.metadata) };
  const { generation } = live.metadata;
  const ready = conditionsOf(live).find(({ type }) => type === 'Ready');
  if (!ready || (ready.observedGeneration ?? generation) !== generation) {
    return {
      ...key,
      ready: 'Unknown',
      reason: 'NotSeen',
      message: 'No controller has seen it as it is now.',
    };
  }
  const [reason = '', message = '', since] = [
    ready.reason,
    ready.message,
    ready.lastTransitionTime,
  ].map((each) => (typeof each === 'string' ? each : undefined));
  // On ESO's kinds, our reason starts the message.
  const [, cause, rest] = (isEsos(live) && /^([A-Z]\w+): (.*)/s.exec(message)) || [];
  const status = ready.status === 'True' || ready.status === 'False' ? ready.status : 'Unknown';
  return { ...key, ready: status, reason: cause ?? reason, message: rest ?? message, since };
}
