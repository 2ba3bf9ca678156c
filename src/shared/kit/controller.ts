import type { Adoption } from '../apply/adoption.ts';
import type { Kind, ObjectOf, Writable } from '../kube/kind.ts';
import type { KubeObject, Live } from '../kube/objects.ts';
import type { Selector } from '../kube/selectors.ts';
import type { Context, Permit } from './context.ts';
import type { Index } from './define-index.ts';
import type { StandardStatus } from './define-kind.ts';
import type { Inferred, NoStrayFields } from './result-types.ts';
import type { Source } from './source.ts';

export type Awaitable<T> = T | Promise<T>;

/** What a controller can be woken by, besides its own object. */
export type Readable = Kind | Index;

/** A rule of a ClusterRole. */
export interface Rule {
  apiGroups: readonly string[];
  resources: readonly string[];
  resourceNames?: readonly string[];
  verbs: readonly string[];
}

/** What a controller is about and may touch. Its watches and its RBAC follow from this. */
export interface Declaration<K extends Kind, Reads extends Readable, Writes extends Permit> {
  /** Field managers, the finalizer and the inventory are named after it, and keep that name if it changes. */
  name: string;
  kind: K;
  /**
   * The type of the condition that tells how its last reconcile went. On a kind from `defineKind` the
   * default is `Ready`, or `<Name>Ready` if the kind has other controllers. On any other kind, a
   * controller without one writes no status.
   */
  condition?: string;
  /** The kinds and indexes that the context may read. */
  reads?: readonly Reads[];
  writes?: readonly Writes[];
  /** Lets `ctx.token` act as the ServiceAccounts that the chart's `tokenAccounts` names. */
  requestsTokens?: boolean;
  /** Rights that do not follow from the rest, such as `bind` on the role of a RoleBinding. */
  extraRules?: readonly Rule[];
  /** It works only in a hub, and may return children for any of the cell's clusters. */
  hub?: boolean;
  /** Cluster-scoped objects that the chart installs with the CRDs, such as admission policies. */
  installs?: readonly KubeObject[];
  /**
   * Spares its functions the guard against endless loops, which starts a thread for each call.
   * @beta
   */
  isUnguarded?: boolean;
}

export interface ChildOptions<Owns extends Kind, Patches extends Kind = never> {
  /** The kinds of the children. They can be read too. Keep a kind here until its last child is gone. */
  owns?: readonly Owns[];
  /** The kinds of others' objects in which it keeps some fields. They can be read too. */
  patches?: readonly Patches[];
  /** The kinds whose children are deleted and made anew when an immutable field is to change. */
  recreate?: readonly NoInfer<Owns>[];
  /** Lets a namespaced object have children in other namespaces. A finalizer deletes them. */
  allowCrossNamespace?: boolean;
  /** Lets a namespaced object have cluster-scoped children. A finalizer deletes them. */
  allowClusterScoped?: boolean;
  /** Applies the children side by side, and not in order, so that one that fails stops no other. */
  independentChildren?: boolean;
}

/**
 * Says what should be, for each object of one kind. A reconcile can be repeated, or cut off at any line.
 * No two reconciles of a controller over the same object run at once.
 */
export interface Controller<
  K extends Kind = Kind,
  Reads extends Readable = never,
  Owns extends Kind = never,
  Writes extends Permit = never,
  Patches extends Kind = never,
  Result = Outcome<K, Owns, Patches>,
>
  extends Declaration<K, Reads, Writes>, ChildOptions<Owns, Patches> {
  /**
   * Whether the object is this controller's to look after. If not, it writes no status, forgets the
   * children and leaves them be. What this reads wakes it. Default: every object is.
   * @beta
   */
  serves?(object: Live<ObjectOf<K>>, ctx: Context<Reads | Owns | Patches>): Awaitable<boolean>;
  /** Whatever it throws leaves the children as they were, and is retried unless it is terminal. */
  reconcile(
    object: Live<ObjectOf<K>>,
    ctx: Context<Reads | Owns | Patches, Writes>,
  ): Awaitable<Result>;
  /** With this, a finalizer keeps a deleted object until the cleanup has succeeded. */
  cleanup?(
    object: Live<ObjectOf<K>>,
    ctx: Context<Reads | Owns | Patches, Writes>,
  ): Awaitable<void>;
  /**
   * Gives a source as the readers in a namespace see it, for the version checks that they have asked of
   * this object. A terminal error says that they cannot. What this reads wakes nobody.
   * @beta
   */
  openSource?(
    object: Live<ObjectOf<K>>,
    namespace: string | undefined,
    ctx: Context<Reads>,
  ): Promise<Source<unknown>>;
}

/** The fields of a kind's status that are left to its controllers. */
export type StatusOf<K extends Kind> = ControllersFields<NonNullable<ObjectOf<K>['status']>>;

type ControllersFields<Status> = Partial<
  Omit<Status, keyof StandardStatus extends keyof Status ? keyof StandardStatus : 'conditions'>
>;

export interface Explanation {
  /** One fixed word in PascalCase. */
  reason: string;
  message: string;
}

/** What a reconcile has to say, besides children. */
export interface Report<Status = object> {
  /** All of the controller's own fields: one that is left out is removed. */
  status?: Status;
  /** What the condition says when it is True. */
  ready?: Explanation;
  /** The reconcile worked, but what it set going is not done: the condition is Unknown, and says why. */
  pending?: Explanation;
  /** The rest is applied, but something waits for a change: the condition is False, and says why. */
  stalled?: Explanation;
  /** Seconds until another reconcile. Not needed to learn of changes to what was read. */
  after?: number;
  /**
   * The objects of others that its children and patches are to take over.
   * @beta
   */
  adopt?: readonly Adoption[];
  /**
   * The keys of its children's maps may have been made from values, so no message is to name one.
   * @beta
   */
  redactKeys?: boolean;
}

/** Children that a hub's object has in one cluster, which may be the hub. */
export interface Share<Child> {
  cluster: string;
  children: readonly Child[];
  /** A child that names no namespace is made in each that this picks there. It needs Namespace under `reads`. */
  namespaces?: Selector;
  /**
   * When the cluster deletes them by itself, even if the hub is down, in milliseconds since the epoch.
   * All of one cluster's entries must have the same. Ask for a reconcile then, with `after`, and leave them out.
   * @beta
   */
  expiresAt?: number;
}

export type AnyShare = Share<KubeObject>;

export type Outcome<
  K extends Kind = Kind,
  Owns extends Kind = never,
  Patches extends Kind = never,
> = Report<StatusOf<K>> &
  ([Owns] extends [never]
    ? { children?: undefined }
    : {
        /** All of them: a child that is left out is deleted. With null, none is touched. */
        children: readonly Writable<Owns>[] | null;
        /** With `hub`, all its children in other clusters: one that is left out is deleted. */
        remote?: readonly Share<Writable<Owns>>[];
      }) &
  ([Patches] extends [never]
    ? { patches?: undefined }
    : {
        /** All of them: a field that is left out is withdrawn. With null, none is touched. */
        patches: readonly Writable<Patches>[] | null;
      });

export interface AnyOutcome extends Report {
  children?: readonly KubeObject[] | null;
  patches?: readonly KubeObject[] | null;
  remote?: readonly AnyShare[];
}

/** A controller, whatever its kinds. */
export interface AnyController
  extends Declaration<Kind, Readable, Permit>, ChildOptions<Kind, Kind> {
  /** @beta */
  serves?(object: Live, ctx: Context<Readable>): Awaitable<boolean>;
  reconcile(
    object: Live,
    ctx: Context<Readable, Permit>,
  ): Awaitable<Report & Partial<Record<'children' | 'patches', readonly object[] | null>>>;
  cleanup?(object: Live, ctx: Context<Readable, Permit>): Awaitable<void>;
  /** @beta */
  openSource?(
    object: Live,
    namespace: string | undefined,
    ctx: Context<Readable>,
  ): Promise<Source<unknown>>;
}

/** Infers a controller's types, so that a wrong field or an undeclared kind does not compile. */
export function defineController<
  K extends Kind,
  Result extends Outcome<K, Owns, Patches>,
  Reads extends Readable = never,
  Owns extends Kind = never,
  const Writes extends Permit = never,
  Patches extends Kind = never,
>(
  controller: Controller<K, Reads, Owns, Writes, Patches, Inferred<Result>> &
    NoStrayFields<Result, Outcome<K, Owns, Patches>>,
): NoInfer<Controller<K, Reads, Owns, Writes, Patches>>;
export function defineController(controller: object): object {
  return controller;
}
