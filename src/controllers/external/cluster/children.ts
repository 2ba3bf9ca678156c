import {
  appliedKeys,
  type Context,
  type Kind,
  type Live,
  type ObjectMeta,
  type ObjectOf,
} from '../../../shared/index.ts';
import { Secret } from '../../../shared/kinds.ts';
import { isMadeFor } from '../../../shared/unstable.ts';
import { controllerOf } from '../adoption/predecessors.ts';
import type {
  ClusterExternalConfigMap,
  ClusterExternalSecret,
  Metadata,
} from '../kinds/cluster.ts';
import type { SyncKind, SyncSpec } from '../kinds/sync.ts';

export type ClusterKind = typeof ClusterExternalSecret | typeof ClusterExternalConfigMap;
export type Owner = Live<ObjectOf<ClusterKind>>;
export const companionPermit = { kind: Secret, verbs: ['patch'] } as const;
export type SpreadContext = Context<Kind, typeof companionPermit>;

/** The object that an owner is to have in each of its namespaces. */
export interface Wanted extends NonNullable<Metadata> {
  controller: string;
  kind: SyncKind;
  name: string;
  spec: SyncSpec;
}

export interface Child {
  metadata: ObjectMeta;
  spec: SyncSpec;
}

export function liveChild(
  kind: SyncKind,
  { namespace, name }: Pick<ObjectMeta, 'namespace' | 'name'>,
  ctx: SpreadContext,
): Promise<Live<ObjectOf<SyncKind>> | undefined> {
  return ctx.get(kind, { namespace, name }, { ignoreStatus: true });
}

export function isChildOf(owner: Live, live: Live, fieldManager: string): boolean {
  const controller = controllerOf(live);
  if (controller) return controller.uid === owner.metadata.uid;
  return appliedKeys(live, fieldManager).length > 0 || isMadeFor(owner, live, fieldManager);
}
