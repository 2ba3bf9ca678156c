// The steps of a release that are the same for every kind.
import {
  adoptAnnotation,
  isReleased,
  releasedAnnotation,
  supersededAnnotation,
} from '../../../controllers/external/adoption/annotations.ts';
import { controllerOf } from '../../../controllers/external/adoption/predecessors.ts';
import { theirKindOf } from '../../../controllers/external/eso/translate.ts';
import { picked } from '../../../controllers/external/target/metadata.ts';
import type { Kind, ObjectOf } from '../../../shared/kube/kind.ts';
import type { Live } from '../../../shared/kube/objects.ts';
import { InputError } from '../../generate/errors.ts';
import { readyOf, type Need, type OurKind, type Pair } from './pair.ts';
import { predecessorOf, type Predecessor } from './predecessor.ts';

/** For a reconcile that is under way to end. A later one sees the annotation. */
const acknowledgementSeconds = 10;

/** ESO's maker would refuse a namesake that it has not made. */
export function refuseMade(ours: Live, stoodDown: string): void {
  const maker = controllerOf(ours);
  if (!maker) return;
  throw new InputError(
    `It is made by ${maker.kind} ${maker.name}. First create ESO's ${maker.kind} again as import left it, with ${stoodDown}.`,
  );
}

export async function missingNeeds(
  { cluster }: Pair,
  needs: readonly Need[],
): Promise<Predecessor[]> {
  const missing = needs.map(async ({ kind, ref }) => {
    const theirKind = theirKindOf(kind);
    if (theirKind && (await cluster.get(theirKind, ref))) return [];
    const live = await cluster.get(kind, ref);
    if (!live)
      throw new InputError(`${kind.kind} ${ref.name} does not exist, as ESO's or as Outrigger's.`);
    return [await predecessorOf(kind, live, cluster)];
  });
  return (await Promise.all(missing)).flat();
}

/** Returns whether Outrigger has answered. */
export async function stopOurs(pair: Pair, ours: Live): Promise<boolean> {
  if (!isReleased(ours))
    await pair.annotate({ [releasedAnnotation]: 'true', [adoptAnnotation]: null });
  const seconds = Math.min(acknowledgementSeconds, pair.timeoutSeconds);
  return pair.waitUntil((now) => readyOf(now)?.reason === 'Released', seconds);
}

export async function theirsOf<T extends Kind>(pair: Pair<OurKind, T>): Promise<Live<ObjectOf<T>>> {
  const theirs = await pair.theirs();
  if (theirs && !theirs.metadata.deletionTimestamp) return theirs;
  throw new InputError(
    `ESO's ${pair.kinds.theirs.kind} is being deleted. Run this again once it has gone.`,
  );
}

export function resumed(theirs: Live, spec: unknown): Live {
  const annotations = picked(theirs.metadata.annotations, (key) => key !== supersededAnnotation);
  return { ...theirs, metadata: { ...theirs.metadata, annotations }, spec };
}
