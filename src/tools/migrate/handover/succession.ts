// The steps of an adoption that are the same for every kind.
import { isDeepStrictEqual } from 'node:util';
import {
  adoptAnnotation,
  releasedAnnotation,
} from '../../../controllers/external/adoption/annotations.ts';
import { controllerOf } from '../../../controllers/external/adoption/predecessors.ts';
import { theirKindOf } from '../../../controllers/external/eso/translate.ts';
import type { ObjectOf } from '../../../shared/kube/kind.ts';
import type { KubeObject, Live } from '../../../shared/kube/objects.ts';
import { InputError } from '../../generate/errors.ts';
import { isSuperseded, successorOf } from '../import/successor.ts';
import { lineOn } from '../manifests.ts';
import { keyLines } from '../plan/difference.ts';
import type { Planner } from '../plan/planner.ts';
import { needsOf, readyOf, type OurKind, type Pair, type Reporting } from './pair.ts';

export function refuseMade(object: Live | undefined): void {
  const maker = object && controllerOf(object);
  if (!maker) return;
  throw new InputError(
    `It is made by ${maker.kind} ${maker.name}, which would undo any change. Import the ${maker.kind}, or have Outrigger serve ESO's object in place.`,
  );
}

export function successorOfActive(theirs: Live | undefined): KubeObject {
  if (!theirs) throw new InputError("It does not exist, as ESO's or as Outrigger's.");
  if (isSuperseded(theirs)) {
    throw new InputError(
      "import has set ESO's object to stop writing, and Outrigger's object does not exist. Apply Outrigger's object first.",
    );
  }
  return imported(theirs);
}

function imported(theirs: Live): KubeObject {
  const object = { ...theirs };
  const { ours, faults } = successorOf(object, { objects: [] });
  if (ours) return ours;
  throw new InputError(faults.map((fault) => lineOn({ object }, fault)).join('; '));
}

export async function refuseChanges(planner: Planner, wanted: KubeObject): Promise<void> {
  const annotations = {
    ...wanted.metadata.annotations,
    [adoptAnnotation]: 'true',
    [releasedAnnotation]: 'false',
  };
  const plans = await planner.plansOf({ ...wanted, metadata: { ...wanted.metadata, annotations } });
  for (const plan of plans) {
    if ('error' in plan) throw new InputError(`${plan.error} (--force skips this check)`);
    if (plan.verdict === 'unchanged') continue;
    const keys = keyLines(plan).join(', ');
    throw new InputError(
      `${plan.target} would be ${plan.verdict}${keys && ` (${keys})`}. Give --force to accept that.`,
    );
  }
}

/** The backends and generators that it names, from ESO's, where they do not exist yet. */
export async function importNeeds(pair: Pair, wanted: KubeObject): Promise<void> {
  for (const { kind, ref } of needsOf(wanted)) {
    const theirKind = (await pair.cluster.get(kind, ref)) ? undefined : theirKindOf(kind);
    const theirs = theirKind && (await pair.cluster.get(theirKind, ref));
    if (theirs) await pair.createUnlessThere(kind, imported(theirs));
  }
}

export const isAwaitingHandover = (ours: Reporting): boolean =>
  readyOf(ours)?.reason === 'AwaitingHandover';

/** A failure that was on show `before` may be fixed by now, so only a new one ends the wait, with `advice`. */
export async function awaitOutrigger<O extends OurKind>(
  pair: Pair<O>,
  before: Reporting | undefined,
  isEnough: (ours: Live<ObjectOf<O>>) => boolean | Promise<boolean>,
  advice: string,
): Promise<void> {
  const isSettled = await pair.waitUntil((ours) => {
    const ready = readyOf(ours);
    if (ready?.status === 'False' && isStalled(ours) && !isDeepStrictEqual(ready, readyOf(before)))
      throw new InputError(`${ready.reason}: ${ready.message} ${advice}`.trimEnd());
    return isEnough(ours);
  });
  if (isSettled) return;
  const ready = readyOf(await pair.ours());
  const cause = ready
    ? `${ready.reason}: ${ready.message}`
    : 'Outrigger has not seen it. Is the watcher up?';
  throw new InputError(`Not adopted after ${pair.timeoutSeconds} s. ${cause}`);
}

const isStalled = (ours: Reporting): boolean =>
  ours.status?.conditions?.some(({ type }) => type === 'Stalled') ?? false;
