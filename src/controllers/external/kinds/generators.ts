import * as z from 'zod';
import type { GeneratorKind } from '../../../generators/define-generator.ts';
import { generators } from '../../../generators/index.ts';
import { defineKind, type Kind } from '../../../shared/index.ts';
import { exactlyOne, rules } from '../../../shared/util/schemas.ts';
import { apiVersion } from './fields.ts';

/** Several controllers ask for each, and a cold start pays for every one that is made. */
const made = new WeakMap<GeneratorKind, Kind>();

export function generatorKindOf(generator: GeneratorKind): Kind {
  const { kind, plural, description, columns, schema: spec } = generator;
  const defined =
    made.get(generator) ?? defineKind({ apiVersion, kind, plural, description, columns, spec });
  made.set(generator, defined);
  return defined;
}

/** As ESO spells them: `passwordSpec`, `ecrAuthorizationTokenSpec`, `uuidSpec`. */
export const memberOf = (kind: string): string =>
  `${kind.replace(/^[A-Z]+?(?=[A-Z]?[a-z]|$)/, (start) => start.toLowerCase())}Spec`;

const members = generators.map(({ kind, schema }) => {
  // With its default, a member would always be there.
  const spec = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  return [memberOf(kind), z.optional(spec).describe(`The ${kind}'s spec.`)] as const;
});

export const ClusterGenerator = defineKind({
  apiVersion,
  kind: 'ClusterGenerator',
  plural: 'clustergenerators',
  namespaced: false,
  description:
    "A generator for every namespace. It uses the credentials of each reader's namespace.",
  columns: [{ name: 'Kind', type: 'string', jsonPath: '.spec.kind' }],
  spec: z
    .object({
      kind: z.enum(generators.map(({ kind }) => kind)).describe('The kind of generator.'),
      generator: z
        .object(Object.fromEntries(members))
        .meta(rules(exactlyOne(...members.map(([name]) => name))))
        .describe('Its spec, under the field for that kind.'),
    })
    .describe('The generator.'),
});

export const generatorKinds = [...generators.map(generatorKindOf), ClusterGenerator];
