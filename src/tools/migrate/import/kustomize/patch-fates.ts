// Decides what becomes of each patch whose objects are imported.
import { isDeepStrictEqual } from 'node:util';
import { backendKinds } from '../../../../controllers/external/eso/translate.ts';
import { apiVersion } from '../../../../controllers/external/kinds/fields.ts';
import { groupOf } from '../../../../shared/kube/kind.ts';
import { isRecord } from '../../../../shared/kube/objects.ts';
import { isOfLastOperator, type Found, isWriter, ourKinds } from '../../manifests.ts';
import type { Fates } from '../objects.ts';
import { importedKinds } from '../successor.ts';
import type { Patch } from './overlay.ts';
import { matches, selectorIn, selectsType, versionOf, type Selector } from './selectors.ts';
import { forSuccessors, forSuperseded } from './translate.ts';

/** What stands in a patch's place: one for the successors, and one for the old objects that stay. */
export interface PatchFate {
  ours?: Patch;
  theirs?: Patch;
}

export interface Reach {
  selected: Found[];
  /** It may also select objects that are in no file. */
  hasUnseen: boolean;
  /** The other patches of its overlay. */
  siblings: Patch[];
}

/** Nothing if it is right as it is. A text says why it cannot be made right. */
export function fateOf(patch: Patch, reach: Reach, fates: Fates): PatchFate | string | undefined {
  const { target, body } = patch;
  const selector = target ?? selectorIn(body) ?? {};
  const old = reach.selected.filter(({ object }) => isOfLastOperator(object));
  const successors = old.flatMap((found) => fates.get(found)?.ours ?? []);
  const isNeeded =
    reach.hasUnseen || old.some((found) => !fates.has(found) || fates.get(found)?.theirs);
  if (successors.length === 0) return isNeeded ? undefined : fateOfUnused(selector);

  const ours = forSuccessors(body, successors.every(isWriter));
  const theirs = isNeeded ? forSuperseded(body) : body;
  const fitsBoth =
    successors.every((each) => selectsType(selector, each)) &&
    [ours, theirs].every((each) => hasSameEffect(each, body));
  if (fitsBoth) return undefined;
  const fate = withoutNeedless(reach.siblings, {
    ours: { ...patch, target: targetForSuccessors(target), body: ours },
    theirs: isNeeded ? { ...patch, target: targetForOld(target, old), body: theirs } : undefined,
  });
  return leavesAlone(fate, patch)
    ? undefined
    : (obstacleToSplit(selector, reach, hasSameEffect(theirs, body)) ?? fate);
}

const leavesAlone = ({ ours, theirs }: PatchFate, { target, body }: Patch): boolean =>
  !ours && isDeepStrictEqual([theirs?.target, theirs?.body], [target, body]);

/** It goes with the old objects, unless it may serve others. */
const fateOfUnused = (selector: Selector): PatchFate | undefined =>
  selectsOurs(selector) || !selectsNoOtherKind(selector) ? undefined : {};

const selectsOurs = (selector: Selector): boolean =>
  ourKinds.some((kind) => selectsType(selector, kind));

function obstacleToSplit(
  selector: Selector,
  { hasUnseen }: Reach,
  isSameForOld: boolean,
): string | undefined {
  if (!selectsNoOtherKind(selector)) {
    return "has to be different for Outrigger's object, but may select other kinds too. Add a kind to the patch's target";
  }
  return hasUnseen && !isSameForOld
    ? "has to change, but may also select objects from a chart or a URL. Add a name to the patch's target"
    : undefined;
}

/** An earlier import, of other objects, may have made the patch for successors already. */
function withoutNeedless(siblings: Patch[], { ours, theirs }: PatchFate): PatchFate {
  const isUseful = (patch?: Patch): boolean =>
    !Array.isArray(patch?.body) || patch.body.some((operation) => operation !== undefined);
  const exists = siblings.some(
    ({ target, body }) =>
      target?.name === ours?.target?.name &&
      isDeepStrictEqual([target, body], [ours?.target, ours?.body]),
  );
  return {
    ours: isUseful(ours) && !exists ? ours : undefined,
    theirs: isUseful(theirs) ? theirs : undefined,
  };
}

/** A strategic merge patch does not change an object's type. */
export function hasSameEffect(a: unknown, b: unknown): boolean {
  const effectOf = (body: unknown): unknown =>
    isRecord(body) ? { ...body, apiVersion: '', kind: '' } : body;
  return isDeepStrictEqual(effectOf(a), effectOf(b));
}

const knownKinds = new Set([...importedKinds, ...ourKinds].map(({ kind }) => kind));

function selectsNoOtherKind({ group = '', kind = '' }: Selector): boolean {
  const kinds = kind.replaceAll('(Cluster)?', '').replace(/^\((.*)\)$/, '$1');
  return (
    isOfLastOperator({ apiVersion: `${group.replaceAll('\\.', '.')}/`, kind }) ||
    kinds.split('|').every((each) => knownKinds.has(each))
  );
}

function targetForOld(target: Selector | undefined, old: Found[]): Selector | undefined {
  const group = [...new Set(old.map(({ object }) => groupOf(object)))].join('|');
  return target && selectsOurs(target) ? { ...target, group } : target;
}

function targetForSuccessors(target: Selector | undefined): Selector | undefined {
  if (!target) return undefined;
  const kinds = importedKinds.flatMap(({ kind }) =>
    matches(target.kind, kind) ? (backendKinds.get(kind) ?? kind) : [],
  );
  return {
    ...target,
    group: groupOf({ apiVersion }),
    ...(target.version && { version: versionOf({ apiVersion, kind: '' }) }),
    ...(target.kind && { kind: [...new Set(kinds)].join('|') }),
  };
}
