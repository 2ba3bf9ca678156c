// Schemas that several kinds share.
import * as z from 'zod';
import { durationPattern } from '../../../shared/util/duration.ts';
import { rules, Texts } from '../../../shared/util/schemas.ts';

export const apiVersion = 'outrigger.dev/v1';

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
