import type * as z from 'zod';
import type { KubeObject, Live } from './objects.ts';

/** Where the API server serves a kind. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

/** A kind whose objects are read as `T`, and written as `Manifest`, which may leave defaults out. */
export interface Kind<
  T extends KubeObject = KubeObject,
  Manifest extends KubeObject = KubeObject,
> extends Resource {
  /** Gives an object from the API server its type. */
  parse(object: Live): Live<T>;
  /** Never set: it carries the types. */
  readonly '~types'?: { object: T; manifest: Manifest };
  /** The maps of keys, in a kind that is nothing more and that the server stores as sent. */
  dataFields?: readonly string[];
  /** Leaves out of the watch the objects that no controller should care about. */
  watchFieldSelector?: string;
  /** The same by labels. It holds only if every use of the kind in the app has it. */
  watchLabelSelector?: string;
  /** A cluster need not have its CRD: the watcher is ready without it, and waits for it. */
  mayBeAbsent?: boolean;
  /** Present if the app defines the kind, and so ships its CRD and writes its status. */
  definition?: KindDefinition;
}

export interface KindDefinition {
  description: string | undefined;
  shortNames: readonly string[];
  columns: readonly PrinterColumn[];
  spec: z.ZodType;
  status: z.ZodObject;
  /** @internal The definition whose place it takes in an app. */
  widens?: KindDefinition;
}

export interface PrinterColumn {
  name: string;
  type: 'string' | 'integer' | 'boolean' | 'date';
  jsonPath: string;
  /** Above 0, the column shows only with `kubectl get -o wide`. */
  priority?: number;
}

/** An object of a kind, as it is read. */
export type ObjectOf<K extends Kind> = NonNullable<K['~types']>['object'];

/** An object of a kind, as it is written. */
export type ManifestOf<K extends Kind> = NonNullable<K['~types']>['manifest'];

/** An object to write, or a builder of one from `outrigger/apply`. */
export type Writable<K extends Kind> =
  | ManifestOf<K>
  | { toJSON(): Pick<ManifestOf<K>, 'apiVersion' | 'kind' | 'metadata'> };

/** Types a kind that the app does not define: one of Kubernetes's, or another project's CRD. */
export function existingKind<T extends KubeObject>(
  resource: Resource & Pick<T, 'apiVersion' | 'kind'>,
): Kind<T, T> {
  // The API server has validated the object against the same shape.
  return { ...resource, parse: (object) => object as Live<T> };
}

export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** Versions are only views of the same objects, so a kind is its group and its name. */
export function sameKind(
  a: Pick<Resource, 'apiVersion' | 'kind'>,
  b: Pick<Resource, 'apiVersion' | 'kind'>,
): boolean {
  return a.kind === b.kind && groupOf(a) === groupOf(b);
}

export function distinctKinds(kinds: readonly Kind[]): Kind[] {
  return kinds.filter((kind, index) => kinds.findIndex((other) => sameKind(other, kind)) === index);
}
