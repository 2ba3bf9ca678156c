import type { ValueGenerator } from '../../../generators/define-generator.ts';
import { generators } from '../../../generators/index.ts';
import { defineKind, type Kind } from '../../../shared/index.ts';
import { apiVersion } from './fields.ts';

export function generatorKindOf({
  kind,
  plural,
  description,
  columns,
  schema,
}: ValueGenerator): Kind {
  return defineKind({ apiVersion, kind, plural, description, columns, spec: schema });
}

export const generatorKinds = generators.map(generatorKindOf);
