import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { isRecord } from '../../../shared/kube/objects.ts';
import { propertyOf, type CrdSchema, type Refuse } from './crd-schema.ts';

/** The value of a `.default()` or a `.prefault()`. */
export function defaultOf(
  def: { innerType: z.core.$ZodType; defaultValue: unknown },
  refuse: Refuse,
): unknown {
  // Each read calls the function, if the default is one.
  const value = def.defaultValue;
  if (!isDeepStrictEqual(value, def.defaultValue)) {
    refuse('a CRD holds one fixed default. Make the field optional, and fill it in the controller');
  }
  for (const { path, message } of z.safeParse(def.innerType, value).error?.issues ?? []) {
    refuse(`${toDotPath(['default', ...path])} does not fit the schema: ${message}`);
  }
  return value;
}

/** The server tries its CEL rules on a default as it stands, before the defaults within it apply. */
export function withDefaultFitForRules(schema: CrdSchema): CrdSchema {
  if (schema.default === undefined || !hasRules(schema)) return schema;
  return { ...schema, default: filled(schema, schema.default) };
}

function hasRules(schema: CrdSchema | undefined): boolean {
  if (!schema) return false;
  const parts = [
    schema.items,
    schema.additionalProperties,
    ...Object.values(schema.properties ?? {}),
  ];
  return schema['x-kubernetes-validations'] !== undefined || parts.some(hasRules);
}

function filled(schema: CrdSchema, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => filled(schema.items ?? {}, item));
  if (!isRecord(value)) return value;
  const defaults = Object.entries(schema.properties ?? {}).map(
    ([name, field]) => [name, field.default] as const,
  );
  return Object.fromEntries(
    [...defaults, ...Object.entries(value)]
      .filter(([, each]) => each !== undefined)
      .map(([name, each]) => [
        name,
        filled(propertyOf(schema, name) ?? schema.additionalProperties ?? {}, each),
      ]),
  );
}
