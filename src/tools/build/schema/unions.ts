import { RE2JS } from 're2js';
import type { CrdSchema, Refuse } from './crd-schema.ts';

/** The schema of a fixed set of values. */
export function enumSchema(all: Iterable<unknown>, refuse: Refuse): CrdSchema {
  const distinct = new Set(all);
  const nullable = distinct.delete(null) && { nullable: true };
  const values = [...distinct];
  const types = new Set(
    values.map((value) => (Number.isInteger(value) ? 'integer' : typeof value)),
  );
  const type = enumTypes.get([...types].sort().join());
  if (!type) refuse('the values must be all strings or integers, all numbers, or all booleans');
  return { ...type, enum: values, ...nullable };
}

/** The server holds null against an `enum`, even one that lists it, but not against an `allOf`. */
export function withNullPastEnum(schema: CrdSchema): CrdSchema {
  const { enum: values, ...rest } = schema;
  return values && schema.nullable ? { ...rest, allOf: [{ enum: values }] } : schema;
}

const intOrString: CrdSchema = {
  'x-kubernetes-int-or-string': true,
  anyOf: [{ type: 'integer' }, { type: 'string' }],
};

const enumTypes = new Map<string, CrdSchema>([
  ['boolean', { type: 'boolean' }],
  ['integer', { type: 'integer' }],
  ['integer,number', { type: 'number' }],
  ['integer,string', intOrString],
  ['number', { type: 'number' }],
  ['string', { type: 'string' }],
]);

/** A field has one type. The exceptions are a set of values, and an integer or a string. */
export function unionSchema(options: readonly CrdSchema[], refuse: Refuse): CrdSchema {
  const nullable = options.some((option) => option.nullable) && { nullable: true };
  if (options.length === 1) return { ...options[0] };
  if (options.some((option) => option['x-kubernetes-validations'] || 'default' in option)) {
    refuse('a member of a union has a rule or a default. Put it on the union');
  }
  const open = options.filter((option) => !option.enum);
  const values = options.flatMap((option) => option.enum ?? []);
  if (open.length === 0) return { ...enumSchema(values, refuse), ...nullable };

  const [integer, text, ...more] = [...open, ...wordsSchema(values)].sort(
    (a, b) => Number(b.type === 'integer') - Number(a.type === 'integer'),
  );
  if (integer?.type === 'integer' && text?.type === 'string' && more.length === 0) {
    return { ...limitsOf(integer), ...limitsOf(text), ...intOrString, ...nullable };
  }
  refuse(
    options.every(({ type }) => type === 'object')
      ? 'a union of objects is not structural. Use one object with an optional field for each case, and a CEL rule that asks for exactly one'
      : 'a union must be of literals, or of z.int() and z.string(). Give each type a field of its own, or use z.unknown()',
  );
  return {};
}

/** As a pattern, because an `enum` would also judge the integers. */
function wordsSchema(values: readonly unknown[]): CrdSchema[] {
  if (values.length === 0) return [];
  if (!values.every((value) => typeof value === 'string')) return [{}];
  return [{ type: 'string', pattern: `^(${values.map((word) => RE2JS.quote(word)).join('|')})$` }];
}

/** The keywords that judge only values of their own type. */
function limitsOf(schema: CrdSchema): CrdSchema {
  const limit = /^(min|max|exclusive|multipleOf|pattern)/;
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => limit.test(keyword)));
}
