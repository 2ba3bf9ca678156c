import * as z from 'zod';

export const Condition = z.object({
  type: z.string().describe('What the condition is about.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: z.string().describe('Why, as one fixed word.'),
  message: z.string().describe('The cause and, if something is wrong, the mend.'),
  observedGeneration: z.int().optional().describe('The generation that it is about.'),
  lastTransitionTime: z.string().meta({
    description: 'When the status last changed.',
    format: 'date-time',
  }),
});
export type Condition = z.infer<typeof Condition>;

/** How a pass stands. */
export interface Verdict {
  state: 'ready' | 'progressing' | 'retrying' | 'stalled';
  reason: string;
  message: string;
}

const statuses: Record<Verdict['state'], Record<string, Condition['status']>> = {
  ready: { Ready: 'True' },
  progressing: { Ready: 'Unknown', Reconciling: 'True' },
  retrying: { Ready: 'False', Reconciling: 'True' },
  stalled: { Ready: 'False', Stalled: 'True' },
};

/** A verdict in kstatus form. The same verdict gives the same conditions, whatever the time. */
export function conditionsFor(
  { state, reason, message }: Verdict,
  previous: readonly Condition[],
  observedGeneration: number | undefined,
  now: number,
): Condition[] {
  return Object.entries(statuses[state]).map(([type, status]) => ({
    type,
    status,
    reason,
    message,
    observedGeneration,
    lastTransitionTime:
      previous.find((old) => old.type === type && old.status === status)?.lastTransitionTime ??
      timestamp(now),
  }));
}

/** Kubernetes keeps times to the second. */
export function timestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}
