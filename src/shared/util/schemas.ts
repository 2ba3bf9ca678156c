// Parts of the schemas of the bundled kinds, providers and generators.
import * as z from 'zod';

export const ObjectName = z
  .string()
  .max(253)
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
    'must be a name of lower-case letters, digits, - and ., with neither sign at an end',
  );

export const NamespaceName = z
  .string()
  .max(63)
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
    'must be a name of lower-case letters, digits and -, with no - at an end',
  );

/** The first value is the default. */
export function choice<const T extends string>(
  values: readonly [T, ...T[]],
  description: string,
): z.ZodPrefault<z.ZodLiteral<T>> {
  return z.literal(values).prefault(values[0]).describe(description);
}

/** For `.meta()`: rules in CEL, each under the message for breaking it. */
export function rules(byMessage: Record<string, string>): z.GlobalMeta {
  const list = Object.entries(byMessage).map(([message, rule]) => ({ rule, message }));
  return { 'x-kubernetes-validations': list };
}

export const DataKey = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z0-9]+$/, 'must be letters, digits, -, _ and .');

export const Texts = z.record(z.string(), z.string());

export const optionalText = (max: number, description: string): z.ZodOptional<z.ZodString> =>
  z.string().max(max).optional().describe(description);

export const flag = (description: string): z.ZodOptional<z.ZodBoolean> =>
  z.boolean().optional().describe(description);

/** A rule in CEL. */
export function exactlyOne(...fields: string[]): Record<string, string> {
  const present = fields.map((field) => `has(self.${field})`).join(', ');
  return { [`needs exactly one of: ${fields.join(', ')}`]: `[${present}].exists_one(x, x)` };
}
