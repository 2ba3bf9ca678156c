// What the commands need to know of an object. They work it out from the object, or a worker reports it.
import * as z from 'zod';
import {
  EsoClusterStore,
  EsoPushSecret,
  EsoSecret,
  EsoStore,
} from '../../controllers/external/eso/kinds.ts';
import { ourStatus } from '../../controllers/external/in-place/status.ts';
import { Provisioning } from '../../controllers/external/kinds/cluster.ts';
import {
  ExternalConfigMap,
  ExternalSecret,
  SyncStatus,
} from '../../controllers/external/kinds/sync.ts';
import { Follows } from '../../controllers/external/reader-view.ts';
import { ourPushStatus } from '../../controllers/push/in-place-status.ts';
import { PushStatus } from '../../controllers/push/kinds.ts';
import { sameKind, type Kind } from '../../shared/kube/kind.ts';
import type { Live } from '../../shared/kube/objects.ts';
import { Key, keyOf } from '../../shared/messages/key.ts';
import { conditionsOf } from '../../shared/runtime/reporting/conditions.ts';
import { specKeysOf } from './spec-keys.ts';

const Readiness = Key.extend({
  ready: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string(),
  /** When `ready` last changed. */
  since: z.string().optional(),
});
type Readiness = z.infer<typeof Readiness>;

export type ObjectStatus = Readiness & { cluster: string };

export const Summary = SyncStatus.pick({
  sources: true,
  binding: true,
  deletionTicket: true,
  credentials: true,
}).extend({
  object: Readiness,
  /** It takes new versions by itself. */
  follows: z.boolean(),
  /** Pairs of a source's key and the spec's, where a backend's prefix makes them differ. */
  specKeys: z.array(z.tuple([z.string(), z.string()])).optional(),
  leavingNamespaces: Provisioning.shape.leavingNamespaces,
  pushed: PushStatus.shape.pushed,
});
export type Summary = z.infer<typeof Summary>;

export const syncKinds = [ExternalSecret, ExternalConfigMap, EsoSecret] as const;
export const inPlaceKinds = [EsoSecret, EsoPushSecret, EsoStore, EsoClusterStore];

export const isEsos = (kind: Pick<Kind, 'apiVersion' | 'kind'>): boolean =>
  inPlaceKinds.some((each) => sameKind(each, kind));

export function summaryOf(live: Live): Summary {
  const { sources, binding, deletionTicket, credentials } =
    (sameKind(live, EsoSecret)
      ? ourStatus(EsoSecret.parse(live))
      : SyncStatus.safeParse(live.status).data) ?? {};
  const { leavingNamespaces } = Provisioning.safeParse(live.status).data ?? {};
  const { pushed } =
    (sameKind(live, EsoPushSecret)
      ? ourPushStatus(EsoPushSecret.parse(live))
      : PushStatus.safeParse(live.status).data) ?? {};
  const follows = Follows.parse(live.spec);
  return {
    object: readinessOf(live),
    sources,
    binding,
    deletionTicket,
    credentials,
    follows,
    specKeys: sources && specKeysOf(live.spec, sources),
    leavingNamespaces,
    pushed,
  };
}

/** Of any other kind, the Ready condition is not Outrigger's. */
export function summaryFor(live: Live, { kind }: { kind: Kind }): Summary | undefined {
  return (kind.definition ?? isEsos(kind)) ? summaryOf(live) : undefined;
}

function readinessOf(live: Live): Readiness {
  const key = keyOf(live, live.metadata);
  const { generation } = live.metadata;
  const ready = conditionsOf(live).find(({ type }) => type === 'Ready');
  if (!ready || (ready.observedGeneration ?? generation) !== generation) {
    return {
      ...key,
      ready: 'Unknown',
      reason: 'NotSeen',
      message: 'Its current spec is not reconciled yet.',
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
