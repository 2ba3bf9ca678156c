// Holds what an overlay would build after the import to what it builds now.
import { isDeepStrictEqual } from 'node:util';
import { pathText } from '../../../../controllers/external/eso/fit.ts';
import { textAt, valueAt, type Found, type Lookup } from '../../manifests.ts';
import type { Fate } from '../objects.ts';
import { referencesOf } from '../references.ts';
import type { Surroundings } from '../slamdev.ts';
import { isSuperseded, successorOf, superseded } from '../successor.ts';
import type { Resource } from './build.ts';

/** What stands at one position of a build. Either side may have been deleted by a patch. */
export interface Pair {
  origin: Found;
  before: Resource | undefined;
  after: Resource[];
}

export function paired(before: Resource[], after: Resource[]): Pair[] {
  const pairs = new Map<string, Pair>(
    before.map((each) => [each.position, { origin: each.origin, before: each, after: [] }]),
  );
  for (const each of after) {
    const pair = pairs.get(each.position) ?? { origin: each.origin, before: undefined, after: [] };
    pairs.set(each.position, { ...pair, after: [...pair.after, each] });
  }
  return [...pairs.values()];
}

interface Comparison {
  before: Resource;
  after: Resource[];
  fate: Fate;
  /** No further overlay can add what it lacks. */
  mustBeComplete: boolean;
}

/** What is wrong with an object that is imported, once it is patched. */
export function faultIn(
  comparison: Comparison,
  surroundings: Surroundings,
  refused: Lookup,
): string | undefined {
  const { before, after, mustBeComplete } = comparison;
  const failed = [before, ...after].find(({ failedAt }) => failedAt)?.failedAt;
  if (failed)
    return `the patch at ${failed.place} cannot be applied to ESO's object, or cannot be applied to Outrigger's`;
  const places = [...new Set(before.patchedBy.map(({ place }) => place))].join(' and ');
  const patched = places
    ? `once it is patched at ${places}`
    : 'in an overlay that does not patch it';

  const { ours, faults } = successorOf(before.object, surroundings, !mustBeComplete);
  if (!ours) {
    const texts = faults.map(({ path, message }) => `${pathText(path)}: ${message}`);
    return `${patched}: ${texts.join('; ')}`;
  }
  const namespace = textAt(before.object, 'metadata', 'namespace');
  const needed = referencesOf(before.object).find(
    ({ kind, name }) => refused(kind, name, namespace).length > 0,
  );
  if (needed) return `${patched}, it needs ${needed.kind} ${needed.name}, which cannot be imported`;
  const difference = differenceIn(comparison, ours);
  return (
    difference &&
    `${patched}, ${difference}. Patch single fields, or import the output of kubectl kustomize`
  );
}

const compared = [
  ...[['kind'], ['spec'], ['metadata', 'name']],
  ...[
    ['metadata', 'labels'],
    ['metadata', 'annotations'],
  ],
];

function differenceIn({ before, after, fate }: Comparison, wanted: object): string | undefined {
  const [ours, theirs] = [true, false].map(
    (isSuccessor) => after.find((each) => each.isSuccessor === isSuccessor)?.object,
  );
  const path = compared.find(
    (each) => !isDeepStrictEqual(valueAt(ours, each) ?? {}, valueAt(wanted, each) ?? {}),
  );
  if (path) return `Outrigger's object would have the wrong ${path.join('.')}`;
  if (!fate.theirs) return undefined;
  const standsDown =
    theirs &&
    isSuperseded(theirs) &&
    isDeepStrictEqual(theirs.spec, superseded(before.object).spec);
  return standsDown
    ? undefined
    : 'ESO would go on writing the Secret at the same time as Outrigger';
}

/** For an object that is not imported now. */
export const isUnchanged = (before: Resource | undefined, after: Resource[]): boolean =>
  isDeepStrictEqual(
    after.map(({ object, failedAt }) => [object, failedAt?.place]),
    before ? [[before.object, before.failedAt?.place]] : [],
  );
