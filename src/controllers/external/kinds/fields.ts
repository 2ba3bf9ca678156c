// Schemas that several kinds share.
import * as z from 'zod';
import { durationPattern } from '../../../shared/util/duration.ts';
import { rules } from '../../schemas.ts';

export { choice, NamespaceName, ObjectName, rules } from '../../schemas.ts';

export const apiVersion = 'outrigger.dev/v1';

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

const notADuration = 'must be a duration in h, m or s, such as 24h, 1h30m or 10s, or else 0';

export const Duration = z
  .string()
  .max(64)
  .refine((text) => durationPattern.test(text), notADuration)
  // A pattern would do, but the server's refusal would be that pattern.
  .meta(rules({ [notADuration]: `self.matches('${durationPattern.source}')` }));

const LabelText = z.string().max(317);

export const LabelSelector = z.object({
  matchLabels: Texts.optional().describe('Labels that must have these values.'),
  matchExpressions: z
    .array(
      z
        .object({
          key: LabelText.describe("The label's name."),
          operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('The test.'),
          values: z.array(LabelText).optional().describe('The values, for In and NotIn.'),
        })
        .meta(
          rules({
            'In and NotIn need values, and the other operators take none':
              "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
          }),
        ),
    )
    .max(100)
    .optional()
    .describe('Tests that must all hold.'),
});
export type LabelSelector = z.infer<typeof LabelSelector>;
