import * as z from 'zod';

export const Condition = z.object({
  type: z.string().describe('What the condition is about.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: z.string().describe('Why, as one fixed word.'),
  message: z.string().describe('The cause and, if something is wrong, the fix.'),
  severity: z
    .enum(['Warning', 'Error'])
    .optional()
    .describe('For a failure: a Warning is retried, and an Error waits for a change.'),
  observedGeneration: z.int().optional().describe('The generation that it is about.'),
  lastTransitionTime: z.string().meta({
    description: 'When the status last changed.',
    format: 'date-time',
  }),
});
export type Condition = z.infer<typeof Condition>;

export const summaryTypes = ['Ready', 'Reconciling', 'Stalled'];

/** Kubernetes keeps times to the second. */
export function timestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}
