import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import type { CrdSchema, Refuse } from './crd-schema.ts';
import { defaultOf, withDefaultFitForRules } from './defaults.ts';
import { checkKeywords, withMeta } from './keywords.ts';
import { keywordsOf, numberSchema, stringSchema } from './scalars.ts';
import { enumSchema, unionSchema, withNullPastEnum } from './unions.ts';

type Def = z.core.$ZodTypes['_zod']['def'];
type DefOf<Type> = Extract<Def, { type: Type }>;

/** A place in a schema. */
interface Place {
  path: string;
  /** The schemas on the way to it. */
  within: readonly z.core.$ZodType[];
  faults: string[];
}

const changesValue =
  'would give the controller something other than the stored object. Convert the value in the controller';

const fixes = new Map([
  ['bigint', 'JSON has no bigint. Use z.int(), or a string of digits'],
  ['catch', '.catch() would hide a wrong value. Use .default() for a missing one'],
  ['date', 'JSON has no Date. Use z.iso.datetime()'],
  ['intersection', 'an intersection is not structural. Join objects with .extend()'],
  ['map', 'JSON has no Map. Use z.record()'],
  ['pipe', `a transform, pipe or codec ${changesValue}`],
  ['set', "JSON has no Set. Use z.array() with 'x-kubernetes-list-type': 'set' in .meta()"],
  ['transform', `a transform ${changesValue}`],
  ['tuple', 'the items of a list have one schema. Use an object, or z.array().length()'],
]);

/** Deeper than any real schema, so that one which makes itself anew at each level also ends. */
const deepest = 200;
/** Recursion that branches has more faulty paths than could ever be walked. */
const mostFaults = 100;

/** The schema of what users write, as a CRD can hold it. It is whole only if there are no faults. */
export function structural(
  schema: z.core.$ZodType,
  path: string,
): { schema: CrdSchema; faults: string[] } {
  const faults: string[] = [];
  return { schema: field(schema, { path, within: [], faults }), faults };
}

function refuser({ path, faults }: Place): Refuse {
  return (fault) => faults.push(`${path}: ${fault}.`);
}

function below(place: Place, step: string): Place {
  return { ...place, path: place.path + step };
}

/** A whole field or item: its keywords can be judged only once every wrapper has added its own. */
function field(schema: z.core.$ZodType, place: Place): CrdSchema {
  const result = convert(schema, place);
  const refused = !result.type && !result.anyOf && !result['x-kubernetes-preserve-unknown-fields'];
  if (!refused) checkKeywords(result, refuser(place));
  return withNullPastEnum(withDefaultFitForRules(result));
}

function convert(schema: z.core.$ZodType, place: Place): CrdSchema {
  if (place.faults.length >= mostFaults) return {};
  const refuse = refuser(place);
  if (place.within.includes(schema) || place.within.length > deepest) {
    refuse('a CRD cannot be recursive. Spell out a fixed depth, or use z.unknown() from here down');
    return {};
  }
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (rewrites(def)) {
    refuse(`z.coerce, .trim(), .toLowerCase() and the like ${changesValue}`);
  }
  const inside = { ...place, within: [...place.within, schema] };
  const base = leaf(schema, def, refuse) ?? wrapper(def, inside) ?? container(def, inside);
  if (!base) {
    refuse(fixes.get(def.type) ?? `a CRD has nothing like z.${def.type}(). Use a type of JSON`);
  }
  return withMeta(base ?? {}, schema, refuse);
}

function rewrites(def: Def): boolean {
  const checks = def.checks ?? [];
  return (
    ('coerce' in def && def.coerce) || checks.some(({ _zod }) => _zod.def.check === 'overwrite')
  );
}

function leaf(schema: z.core.$ZodType, { type }: Def, refuse: Refuse): CrdSchema | undefined {
  if (type === 'string' || type === 'template_literal') return stringSchema(schema, refuse);
  if (type === 'number') return numberSchema(schema);
  if (type === 'boolean') return { type };
  if (type === 'enum' || type === 'literal') return enumSchema(schema._zod.values ?? [], refuse);
  if (type !== 'unknown' && type !== 'any') return undefined;
  return { 'x-kubernetes-preserve-unknown-fields': true, nullable: true };
}

function wrapper(def: Def, place: Place): CrdSchema | undefined {
  if (def.type === 'optional' || def.type === 'nonoptional' || def.type === 'readonly') {
    return convert(def.innerType, place);
  }
  if (def.type === 'nullable') return { ...convert(def.innerType, place), nullable: true };
  if (def.type === 'default' || def.type === 'prefault') return withDefault(def, place);
  if (def.type === 'lazy') return convert(def.getter(), place);
  return undefined;
}

function container(def: Def, place: Place): CrdSchema | undefined {
  if (def.type === 'object') return objectSchema(def, place);
  if (def.type === 'record') return recordSchema(def, place);
  if (def.type === 'union') return union(def, place);
  if (def.type !== 'array') return undefined;
  const limits = keywordsOf(new z.ZodArray({ ...def, element: z.unknown() }));
  return { ...limits, items: field(def.element, below(place, '[]')) };
}

function withDefault(def: DefOf<'default' | 'prefault'>, place: Place): CrdSchema {
  const before = place.faults.length;
  const inner = convert(def.innerType, place);
  if (place.faults.length > before) return inner;
  return { ...inner, default: defaultOf(def, refuser(place)) };
}

function objectSchema(def: Pick<DefOf<'object'>, 'shape' | 'catchall'>, place: Place): CrdSchema {
  const fields = Object.entries(def.shape);
  const required = fields.flatMap(([name, each]) => (each._zod.optin ? [] : name));
  const rest = def.catchall?._zod.def.type ?? 'never';
  const open = rest === 'unknown' || rest === 'any';
  if (!open && rest !== 'never') {
    refuser(place)('an object cannot have fields and a .catchall(). Put a z.record() in a field');
  }
  const properties = fields.map(([name, each]) => {
    const step = toDotPath(['_', name]).slice(1);
    return [name, field(each, below(place, step))] as const;
  });
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    ...(open && { 'x-kubernetes-preserve-unknown-fields': true }),
  };
}

function recordSchema(def: DefOf<'record'>, place: Place): CrdSchema {
  const keys = convert(def.keyType, below(place, ' (its keys)'));
  if (def.mode === 'loose' || (keys.type ?? 'string') !== 'string') {
    refuser(place)(
      'a map has keys that are strings, and values of one schema. Use z.record(z.string(), …)',
    );
  }
  if (!keys.enum) {
    return { type: 'object', additionalProperties: field(def.valueType, below(place, '.*')) };
  }
  const value = def.partial ? z.optional(def.valueType) : def.valueType;
  const shape = Object.fromEntries(keys.enum.map((key) => [String(key), value]));
  return objectSchema({ shape }, place);
}

function union({ options }: DefOf<'union'>, place: Place): CrdSchema {
  const members = options.filter((option) => !isOnlyNull(option));
  const before = place.faults.length;
  const converted = members.map((member) => convert(member, place));
  const merged = place.faults.length > before ? {} : unionSchema(converted, refuser(place));
  return { ...merged, ...(members.length < options.length && { nullable: true }) };
}

function isOnlyNull({ _zod: { values } }: z.core.$ZodType): boolean {
  return values?.size === 1 && values.has(null);
}
