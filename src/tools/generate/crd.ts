import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { omissible, Schema } from './schema.ts';

export const crdKind = 'CustomResourceDefinition';
export const crdApiVersion = 'apiextensions.k8s.io/v1';

const label = '[a-z]([-a-z0-9]*[a-z0-9])?';
const Label = z
  .string()
  .regex(new RegExp(`^${label}$`), 'must be lower-case letters, digits and -');

const Version = z.object({
  name: Label,
  served: omissible(z.boolean()),
  storage: omissible(z.boolean()),
  schema: z.object({ openAPIV3Schema: Schema }),
});
export type Version = z.infer<typeof Version>;

/** As much of a CRD as its types need. Group, version and plural go into URLs, so they are checked. */
export const CrdDocument = z.object({
  spec: z.object({
    group: z
      .string()
      .regex(/^[-a-z0-9]+([.][-a-z0-9]+)+$/, 'must be a domain, such as example.com'),
    scope: z.enum(['Namespaced', 'Cluster']),
    names: z.object({
      kind: z.string().regex(new RegExp(`^${label}$`, 'i'), 'must be letters, digits and -'),
      plural: Label,
    }),
    versions: z.array(Version).min(1),
  }),
});

export interface Crd extends z.infer<typeof CrdDocument> {
  /** Where it was read, for messages. */
  origin: string;
  /** All of it, as it was read. */
  document: unknown;
}

export function nameOf({ spec }: Crd): string {
  return `${spec.names.plural}.${spec.group}`;
}

/** The first thing that is wrong with a CRD, and the way to it. */
export function faultOf(error: z.ZodError): { path: PropertyKey[]; text: string } {
  const { path = [], message = '' } = error.issues[0] ?? {};
  const cause = message.endsWith('received undefined') ? 'is missing' : message;
  return { path, text: `${toDotPath(path)}: ${cause}` };
}
