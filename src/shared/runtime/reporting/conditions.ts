import * as z from 'zod';
import { summaryTypes, timestamp, type Condition } from '../../kit/conditions.ts';
import { conditionTypes } from '../../kit/declarations.ts';
import { fieldOf, type Live } from '../../kube/objects.ts';
import type { Run } from '../reconcile/run.ts';
import { succeeded, type Result } from '../result.ts';

/** A condition as others may write it. */
export type AnyCondition = Partial<Record<keyof Condition, unknown>>;

/** What a condition says, whenever it came to say so. */
type Claim = Omit<Condition, 'lastTransitionTime'>;

const Conditions = z.array(z.looseObject({})).catch([]);

export function conditionsOf(live: Live): AnyCondition[] {
  return Conditions.parse(fieldOf(live.status, 'conditions'));
}

/** From the worst to the best. */
const states = {
  stalled: { status: 'False', severity: 'Error', flag: 'Stalled' },
  retrying: { status: 'False', severity: 'Warning', flag: 'Reconciling' },
  progressing: { status: 'Unknown', severity: undefined, flag: 'Reconciling' },
  ready: { status: 'True', severity: undefined, flag: undefined },
} as const;

/** One controller's result, under the type that is its own. */
export function ownClaim(type: string, result: Result, generation: number | undefined): Claim {
  const { status, severity } = states[result.state];
  const { reason, message } = result;
  return { type, status, reason, message, severity, observedGeneration: generation };
}

/** A result on the whole object, in kstatus form. */
function summaryClaims(result: Result, generation: number | undefined): Claim[] {
  const ready = { ...ownClaim('Ready', result, generation), severity: undefined };
  const { flag } = states[result.state];
  return flag ? [ready, { ...ready, type: flag, status: 'True' }] : [ready];
}

/** An object stands as its worst controller does. One that has yet to see this generation is at work. */
function worstResult(
  types: readonly string[],
  conditions: readonly AnyCondition[],
  generation: number | undefined,
): Result {
  const results = types.map((type): Result => {
    const own = conditions.find((condition) => condition.type === type);
    if (!own || own.observedGeneration !== generation) {
      return { state: 'progressing', reason: 'Progressing', message: `Waiting for ${type}.` };
    }
    const message = `${type}: ${String(own.message)}`;
    return { state: stateOf(own), reason: String(own.reason), message };
  });
  const order = Object.keys(states);
  const [worst] = results.toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  return worst && worst.state !== 'ready' ? worst : succeeded;
}

function stateOf({ status, severity }: AnyCondition): Result['state'] {
  if (status === 'False') return severity === 'Error' ? 'stalled' : 'retrying';
  return status === 'True' ? 'ready' : 'progressing';
}

/** The same claim gives the same condition, whatever the time. */
function stamped(claim: Claim, previous: readonly AnyCondition[], now: number): AnyCondition {
  const same = previous.find(({ type, status }) => type === claim.type && status === claim.status);
  return { ...claim, lastTransitionTime: same?.lastTransitionTime ?? timestamp(now) };
}

export interface Revision {
  /** The conditions that the controller keeps: its own, and on a kind of the app's, the summary. */
  kept: AnyCondition[];
  /** The whole list, with everyone else's as they are. */
  all: AnyCondition[];
  isNews: boolean;
  /** For the status as a whole, on a kind of the app's. */
  observedGeneration?: number;
}

/** Works a result into an object's conditions. */
export function revise(run: Run, live: Live, own: Claim, result: Result): Revision {
  const { type, observedGeneration: generation } = own;
  const now = run.host.clock.now();
  const before = conditionsOf(live);
  if (!run.controller.kind.definition) {
    // Another project's schema may have no place for these, and then the server drops them.
    const old = before.find((condition) => condition.type === type);
    const isNews =
      !old || differ({ ...own, severity: undefined }, { ...own, severity: undefined, ...old });
    const kept = [stamped({ ...own, severity: undefined }, before, now)];
    return { kept, all: replaced(before, [type], kept), isNews };
  }

  const isShared = run.siblings.length > 0;
  const observedGeneration = isShared ? live.metadata.generation : generation;
  const overall = isShared
    ? worstResult(conditionTypes(run.controller, run.app), [own, ...before], observedGeneration)
    : result;
  const claims = [
    ...summaryClaims(overall, observedGeneration),
    ...(type === 'Ready' ? [] : [own]),
  ];
  const kept = claims.map((claim) => stamped(claim, before, now));
  const all = replaced(before, [...summaryTypes, type], kept);
  const isNews =
    fieldOf(live.status, 'observedGeneration') !== observedGeneration ||
    all.length !== before.length ||
    all.some((condition, index) => differ(condition, before[index] ?? {}));
  return { kept, all, isNews, observedGeneration };
}

/** What stays keeps its place, so that controllers do not reorder each other's conditions. */
function replaced(
  before: readonly AnyCondition[],
  types: readonly unknown[],
  kept: readonly AnyCondition[],
): AnyCondition[] {
  return [
    ...before.flatMap((old) =>
      types.includes(old.type) ? (kept.find(({ type }) => type === old.type) ?? []) : old,
    ),
    ...kept.filter(({ type }) => !before.some((old) => old.type === type)),
  ];
}

const compared = ['type', 'status', 'reason', 'message', 'severity', 'observedGeneration'] as const;

/** The server may leave out an empty message. */
function differ(a: AnyCondition, b: AnyCondition): boolean {
  return compared.some((field) => (a[field] ?? '') !== (b[field] ?? ''));
}
