import type { Log } from '../host/host.ts';
import type { Kind, ObjectOf } from '../kube/kind.ts';
import type { KubeObject, Live, ObjectRef } from '../kube/objects.ts';
import type { Cluster } from './cluster.ts';
import type { StandardStatus } from './define-kind.ts';
import type { Source, SourceRef } from './source.ts';

/**
 * Says what should be, for each object of one kind. A pass can be repeated, or cut off at any line.
 * No two passes over the same object run at once.
 */
export interface Controller<
  T extends KubeObject = KubeObject,
  Reads extends Kind = Kind,
  Owns extends Kind = Kind,
> {
  /** Never change it: field managers, the finalizer and the inventory are named after it. */
  name: string;
  kind: Kind<T>;
  /** The kinds that the context may read. Watches and RBAC follow from this and `owns`. */
  reads?: readonly Reads[];
  /** The kinds of the children. They can be read too. */
  owns?: readonly Owns[];
  /** Whatever it throws leaves the children as they were, and is retried unless it is terminal. */
  reconcile(object: Readonly<Live<T>>, ctx: Context<Reads | Owns>): Promise<Outcome<T, Owns>>;
  /** With this, a finalizer keeps a deleted object until the cleanup has succeeded. */
  cleanup?(object: Readonly<Live<T>>, ctx: Context<Reads | Owns>): Promise<void>;
}

export type StatusOf<T extends KubeObject> = Omit<NonNullable<T['status']>, keyof StandardStatus>;

export type Outcome<T extends KubeObject = KubeObject, Owns extends Kind = Kind> = {
  /** The controller's own fields. The runtime adds conditions, the inventory and the generation. */
  status?: StatusOf<T>;
  /** What the Ready condition says. */
  ready?: { reason: string; message: string };
  /** Seconds until another pass. Not needed to learn of changes to what was read. */
  after?: number;
} & ([Owns] extends [never]
  ? { children?: undefined }
  : {
      /** All of them: a child that is left out is deleted. */
      children: readonly ObjectOf<Owns>[];
    });

/** A pass's way to the world. Whatever is read through it, found or not, wakes the reader. */
export interface Context<Declared = unknown> {
  cluster: Cluster;
  /** Aborts when the pass has run out of time. */
  signal: AbortSignal;
  log: Log;
  /** The field manager under which this object's children are applied. */
  fieldManager: string;

  /** Reads the live object. The namespace defaults to that of the object being reconciled. */
  get<T extends KubeObject>(
    kind: Kind<T> & Declared,
    ref: ObjectRef,
    options?: GetOptions,
  ): Promise<Live<T> | undefined>;

  /** Lists live objects: in all namespaces, unless one is given. */
  list<T extends KubeObject>(kind: Kind<T> & Declared, query?: ListQuery): Promise<Live<T>[]>;

  /** Reads a backend. Change events wake the reader, and so do version checks if asked for. */
  read<V>(source: Source<V>, ref: SourceRef, options?: ReadOptions): Promise<V | undefined>;

  /**
   * Makes the version checks that readers have asked of this object and that are due, and wakes the
   * readers of what has moved. Returns how many versions the backend told.
   */
  refresh(open: OpenSource): Promise<number>;
}

export interface GetOptions {
  /** Leaves out the object's status, so that a change to nothing else does not wake the reader. */
  ignoreStatus?: boolean;
}

export interface ReadOptions {
  check?: CheckRequest;
  /** The source wakes the reader only until a pass has succeeded. */
  once?: boolean;
}

export interface ListQuery {
  namespace?: string;
  labelSelector?: string;
}

export interface CheckRequest {
  everySeconds: number;
  /** The object whose controller makes the check, by calling `refresh`. */
  by: { controller: string; object: KubeObject };
}

/** Gives the source as the readers in a namespace see it. */
export type OpenSource = (namespace: string | undefined) => Source<unknown>;

/** Infers a controller's types, so that reading or returning an undeclared kind does not compile. */
export function defineController<
  T extends KubeObject,
  Reads extends Kind = never,
  Owns extends Kind = never,
>(controller: Controller<T, Reads, Owns>): Controller<T, Reads, Owns> {
  return controller;
}
