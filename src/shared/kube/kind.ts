import type * as z from 'zod';
import type { KubeObject, Live } from './objects.ts';

/** Where the API server serves a kind. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

export interface Kind<T extends KubeObject = KubeObject> extends Resource {
  /** Gives an object from the API server its type. */
  parse(object: Live): Live<T>;
  /** The maps of keys, in a kind that is nothing more and that the server stores as sent. */
  dataFields?: readonly string[];
  /** Leaves out of the watch the objects that no controller should care about. */
  watchFieldSelector?: string;
  /** Present if the app defines the kind, and so ships its CRD and writes its status. */
  definition?: KindDefinition;
}

export interface KindDefinition {
  description: string;
  shortNames: readonly string[];
  columns: readonly PrinterColumn[];
  spec: z.ZodType;
  status: z.ZodType;
}

export interface PrinterColumn {
  name: string;
  type: 'string' | 'integer' | 'boolean' | 'date';
  jsonPath: string;
  /** Above 0, the column shows only with `kubectl get -o wide`. */
  priority?: number;
}

export type ObjectOf<K> = K extends Kind<infer T> ? T : never;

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
