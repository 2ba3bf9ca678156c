import * as z from 'zod';
import { propertyOf, type CrdSchema, type Refuse } from './crd-schema.ts';

const Rule = z.strictObject({
  rule: z.string().trim().min(1),
  message: z.string().trim().regex(/^.+$/, 'must be one line of text').optional(),
  messageExpression: z.string().trim().min(1).optional(),
  reason: z
    .enum(['FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate'])
    .optional(),
  fieldPath: z.string().optional(),
  optionalOldSelf: z.boolean().optional(),
});

const Keywords = z
  .object({
    description: z.string(),
    title: z.string(),
    example: z.json(),
    externalDocs: z.strictObject({ url: z.string(), description: z.string().optional() }),
    format: z.string(),
    minProperties: z.int().min(0),
    maxProperties: z.int().min(0),
    'x-kubernetes-validations': z.array(Rule),
    'x-kubernetes-list-type': z.enum(['atomic', 'set', 'map']),
    'x-kubernetes-list-map-keys': z.array(z.string()),
    'x-kubernetes-map-type': z.enum(['granular', 'atomic']),
    'x-kubernetes-embedded-resource': z.literal(true),
  })
  .partial();

/** Other tools read these, and a CRD has no place for them. */
const passedOver = ['id', 'deprecated', 'examples'];

const fixes = new Map([
  ['x-kubernetes-preserve-unknown-fields', 'Use z.looseObject() or z.unknown()'],
  ['x-kubernetes-int-or-string', 'Use z.union([z.int(), z.string()])'],
]);

/** Adds what `.meta()` and `.describe()` say. Rules add up; of anything else, the outer wins. */
export function withMeta(base: CrdSchema, schema: z.core.$ZodType, refuse: Refuse): CrdSchema {
  const meta = z.globalRegistry.get(schema) ?? {};
  const known = Object.keys(Keywords.shape);
  for (const keyword of Object.keys(meta)) {
    if (known.includes(keyword) || passedOver.includes(keyword)) continue;
    const fix = fixes.get(keyword) ?? `It takes ${known.join(', ')}`;
    refuse(`.meta() does not take ${keyword}. ${fix}`);
  }
  const { data = {}, error } = Keywords.safeParse(meta);
  for (const { path, message } of error?.issues ?? []) {
    refuse(`${path.join('.')} in .meta(): ${message}`);
  }
  const rules = [base, data].flatMap((each) => each['x-kubernetes-validations'] ?? []);
  return { ...base, ...data, ...(rules.length > 0 && { 'x-kubernetes-validations': rules }) };
}

/** What the API server asks of its own keywords. */
export function checkKeywords(schema: CrdSchema, refuse: Refuse): void {
  const { type, 'x-kubernetes-list-type': listType } = schema;
  if (schema['x-kubernetes-map-type'] && type !== 'object') {
    refuse('x-kubernetes-map-type is for an object or a record');
  }
  if (schema['x-kubernetes-list-map-keys'] && listType !== 'map') {
    refuse("x-kubernetes-list-map-keys needs 'x-kubernetes-list-type': 'map' beside it");
  }
  const open = schema['x-kubernetes-preserve-unknown-fields'];
  if (schema['x-kubernetes-embedded-resource'] && !(open && type === 'object')) {
    refuse('x-kubernetes-embedded-resource is for a z.looseObject()');
  }
  if (schema['x-kubernetes-validations'] && open && !type) {
    refuse('CEL cannot see a value of unknown type. Give it a schema');
  }
  if (listType) checkList(schema, refuse);
}

function checkList(list: CrdSchema, refuse: Refuse): void {
  const { items, 'x-kubernetes-list-type': listType } = list;
  if (!items) {
    refuse('x-kubernetes-list-type is for an array. Put it on the z.array()');
    return;
  }
  if (listType === 'atomic') return;
  if (items.nullable) refuse(`the items of a list of type ${String(listType)} cannot be null`);
  if (listType === 'map') {
    checkMapKeys(items, list['x-kubernetes-list-map-keys'] ?? [], refuse);
    return;
  }
  const merged =
    items.type === 'object'
      ? items['x-kubernetes-map-type'] !== 'atomic'
      : (items['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic';
  if (merged) {
    refuse(
      "the items of a set must be scalars or atomic. Use a list of type map, or give objects 'x-kubernetes-map-type': 'atomic'",
    );
  }
}

function checkMapKeys(items: CrdSchema, keys: readonly string[], refuse: Refuse): void {
  if (items.type !== 'object') {
    refuse('the items of a list of type map must be objects. For scalars, use the type set');
    return;
  }
  if (keys.length === 0) refuse('a list of type map needs x-kubernetes-list-map-keys');
  if (new Set(keys).size < keys.length) refuse('x-kubernetes-list-map-keys names a field twice');
  for (const key of keys) {
    const fault = keyFault(items, key);
    if (fault) refuse(`the list's key ${key} ${fault}`);
  }
}

function keyFault(items: CrdSchema, key: string): string | undefined {
  const field = propertyOf(items, key);
  if (!field)
    return `is not a field of its items, which have: ${Object.keys(items.properties ?? {}).join(', ')}`;
  if (field.type === 'object' || field.type === 'array') return 'must be a scalar';
  if (field.nullable) return 'cannot be nullable';
  const present = items.required?.includes(key) || field.default !== undefined;
  return present ? undefined : 'must be required or have a default';
}
