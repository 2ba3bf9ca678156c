import * as z from 'zod';

export const Condition = z.object({
  type: z.string().describe('What the condition is about.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: z.string().describe('Why, as one fixed word.'),
  message: z.string().describe('The cause and, if something is wrong, the mend.'),
  severity: z
    .enum(['Warning', 'Error'])
    .optional()
    .describe("Of one controller's failure: a Warning is retried, an Error waits for a change."),
  observedGeneration: z.int().optional().describe('The generation that it is about.'),
  lastTransitionTime: z.string().meta({
    description: 'When the status last changed.',
    format: 'date-time',
  }),
});
export type Condition = z.infer<typeof Condition>;

/** A condition as others may write it. */
export type AnyCondition = Partial<Record<keyof Condition, unknown>>;

/** What a condition says, whenever it came to say so. */
export type Claim = Omit<Condition, 'lastTransitionTime'>;

/** How a pass stands. */
export interface Result {
  state: 'ready' | 'progressing' | 'retrying' | 'stalled';
  reason: string;
  message: string;
}

export const succeeded: Result = { state: 'ready', reason: 'Succeeded', message: 'Up to date.' };

export function isFailure({ state }: Result): boolean {
  return state === 'retrying' || state === 'stalled';
}

/** An Event's note may be no longer. */
const maxMessageLength = 1024;

export function clipped(verdict: Result): Result {
  return { ...verdict, message: verdict.message.slice(0, maxMessageLength).toWellFormed() };
}

export const summaryTypes = ['Ready', 'Reconciling', 'Stalled'];

/** From the worst to the best. */
const states = {
  stalled: { status: 'False', severity: 'Error', flag: 'Stalled' },
  retrying: { status: 'False', severity: 'Warning', flag: 'Reconciling' },
  progressing: { status: 'Unknown', severity: undefined, flag: 'Reconciling' },
  ready: { status: 'True', severity: undefined, flag: undefined },
} as const;

/** One controller's verdict, under the type that is its own. */
export function ownClaim(type: string, verdict: Result, generation: number | undefined): Claim {
  const { status, severity } = states[verdict.state];
  const { reason, message } = verdict;
  return { type, status, reason, message, severity, observedGeneration: generation };
}

/** A verdict on the whole object, in kstatus form. */
export function summaryClaims(verdict: Result, generation: number | undefined): Claim[] {
  const ready = { ...ownClaim('Ready', verdict, generation), severity: undefined };
  const { flag } = states[verdict.state];
  return flag ? [ready, { ...ready, type: flag, status: 'True' }] : [ready];
}

/** An object stands as its worst controller does. One that has yet to see this generation is at work. */
export function worstResult(
  types: readonly string[],
  conditions: readonly AnyCondition[],
  generation: number | undefined,
): Result {
  const verdicts = types.map((type): Result => {
    const own = conditions.find((condition) => condition.type === type);
    if (!own || own.observedGeneration !== generation) {
      return { state: 'progressing', reason: 'Progressing', message: `Waiting for ${type}.` };
    }
    return {
      state: stateOf(own),
      reason: String(own.reason),
      message: `${type}: ${String(own.message)}`,
    };
  });
  const order = Object.keys(states);
  const [worst] = verdicts.toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  return worst && worst.state !== 'ready' ? worst : succeeded;
}

function stateOf({ status, severity }: AnyCondition): Result['state'] {
  if (status === 'False') return severity === 'Error' ? 'stalled' : 'retrying';
  return status === 'True' ? 'ready' : 'progressing';
}

/** The same claim gives the same condition, whatever the time. */
export function stamped(
  claim: Claim,
  previous: readonly AnyCondition[],
  now: number,
): AnyCondition {
  const same = previous.find(({ type, status }) => type === claim.type && status === claim.status);
  return { ...claim, lastTransitionTime: same?.lastTransitionTime ?? timestamp(now) };
}

/** Kubernetes keeps times to the second. */
export function timestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}
