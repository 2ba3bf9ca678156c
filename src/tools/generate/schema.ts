import * as z from 'zod';
import { isRecord } from '../../shared/kube/objects.ts';

/** The API server reads a key with no value as one that is not there. */
export function omissible<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return z.preprocess((value) => value ?? undefined, schema.optional());
}

const Keywords = z.object({
  type: omissible(z.enum(['array', 'boolean', 'integer', 'number', 'object', 'string'])),
  description: omissible(z.string()),
  default: omissible(z.unknown()),
  enum: omissible(z.array(z.unknown())),
  nullable: omissible(z.boolean()),
  required: omissible(z.array(z.string())),
  /** Only in the API server's own documents. A CRD may not refer to anything. */
  $ref: omissible(z.string()),
  'x-kubernetes-embedded-resource': omissible(z.boolean()),
  'x-kubernetes-int-or-string': omissible(z.boolean()),
  'x-kubernetes-preserve-unknown-fields': omissible(z.boolean()),
});

/** The keywords of an OpenAPI schema that bear on a type. */
export interface Schema extends Partial<z.infer<typeof Keywords>> {
  items?: Schema;
  properties?: Map<string, Schema>;
  additionalProperties?: Schema;
  allOf?: Schema[];
}

const Nested: z.ZodType<Schema> = z.lazy(() => Schema);

/** A Map, because a field may be called `__proto__`. */
export const SchemasByName = z.preprocess(
  (value) => (isRecord(value) ? new Map(Object.entries(value)) : value),
  z.map(z.string(), Nested, 'expected names, each with a schema'),
);

export const Schema: z.ZodType<Schema> = Keywords.extend({
  items: omissible(Nested),
  properties: omissible(SchemasByName),
  additionalProperties: z.preprocess(
    (value) => (value === true ? {} : value || undefined),
    Nested.optional(),
  ),
  allOf: omissible(z.array(Nested)),
});
