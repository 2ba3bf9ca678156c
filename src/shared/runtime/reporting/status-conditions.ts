import * as z from 'zod';
import { fieldOf, type Live } from '../../kube/objects.ts';
import {
  ownClaim,
  stamped,
  summaryClaims,
  summaryTypes,
  worstResult,
  type AnyCondition,
  type Result,
} from '../../kit/conditions.ts';
import type { Role } from '../../kit/declarations.ts';

const Conditions = z.array(z.looseObject({})).catch([]);

export function conditionsOf(live: Live): AnyCondition[] {
  return Conditions.parse(fieldOf(live.status, 'conditions'));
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

export interface Finding {
  /** The type of the controller's own condition. */
  type: string;
  verdict: Result;
  generation: number | undefined;
  now: number;
}

/** Works a verdict into an object's conditions. */
export function revise(role: Role, live: Live, finding: Finding): Revision {
  const { type, verdict, generation, now } = finding;
  const before = conditionsOf(live);
  const own = ownClaim(type, verdict, generation);
  if (!role.controller.kind.definition) {
    // Another project's schema may have no place for these, and then the server drops them.
    const old = before.find((condition) => condition.type === type);
    const isNews =
      !old || differ({ ...own, severity: undefined }, { ...own, severity: undefined, ...old });
    const kept = [stamped({ ...own, severity: undefined }, before, now)];
    return { kept, all: replaced(before, [type], kept), isNews };
  }

  const isShared = role.siblings.length > 0;
  const observedGeneration = isShared ? live.metadata.generation : generation;
  const overall = isShared
    ? worstResult(role.conditions, [own, ...before], observedGeneration)
    : verdict;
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
