// What a schema says about one field, in words.
import type { CrdSchema } from '../../../src/tools/build/schema/crd-schema.ts';
import { code } from '../markdown.ts';

/** Descriptions are plain text, written for `kubectl explain`. */
export const prose = (text: string): string => text.replace(/[*_<$]/g, '\\$&');

export function typeOf(schema: CrdSchema): string {
  if (schema['x-kubernetes-int-or-string']) return 'integer or string';
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (schema.additionalProperties) return `map of ${typeOf(schema.additionalProperties)}`;
  if (schema.type === 'string' && schema.format) return `string (${schema.format})`;
  return schema.type ?? 'any';
}

const limits: Record<string, [before: string, unit: string]> = {
  minimum: ['at least', ''],
  maximum: ['at most', ''],
  minLength: ['at least', 'character'],
  maxLength: ['at most', 'character'],
  minItems: ['at least', 'item'],
  maxItems: ['at most', 'item'],
  minProperties: ['at least', 'field'],
  maxProperties: ['at most', 'field'],
};

function limitsOf(schema: CrdSchema): string[] {
  return Object.entries(schema).flatMap(([keyword, value]: [string, unknown]) => {
    const limit = limits[keyword];
    // zod bounds every integer by what JavaScript can hold, which tells a reader nothing.
    if (!limit || typeof value !== 'number' || Math.abs(value) >= Number.MAX_SAFE_INTEGER)
      return [];
    const [before, unit] = limit;
    const units = unit && ` ${unit}${value === 1 ? '' : 's'}`;
    return `${before} ${value.toLocaleString('en-US')}${units}`;
  });
}

/** The rules in CEL that the API server checks, each by its message. */
export function rulesOf(schema: CrdSchema): string[] {
  const rules = (schema['x-kubernetes-validations'] ?? []).map(({ message, rule }) =>
    message ? `"${prose(message.replace(/\.$/, ''))}"` : code(rule),
  );
  return rules.length > 0 ? [`${rules.length > 1 ? 'Rules' : 'Rule'}: ${rules.join('; ')}.`] : [];
}

/** Sentences on the allowed values, the limits and the rules, also of a list's items. */
export function constraintsOf(schema: CrdSchema): string[] {
  const bounds = limitsOf(schema);
  const values = schema.enum?.map((value) => code(value === '' ? '""' : String(value)));
  const element = schema.items ?? schema.additionalProperties;
  const ofElement = element ? constraintsOf(element) : [];
  return [
    ...(values ? [`Values: ${values.join(', ')}.`] : []),
    ...(bounds.length > 0 ? [`Limits: ${bounds.join(', ')}.`] : []),
    ...(schema.pattern ? [`Pattern: ${code(schema.pattern)}.`] : []),
    ...rulesOf(schema),
    ...(ofElement.length > 0 ? [`**Each ${schema.items ? 'item' : 'value'}:**`, ...ofElement] : []),
  ];
}
