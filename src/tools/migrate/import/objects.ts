// Decides what becomes of each of the objects that are imported together.
import { EsoClusterPushSecret, EsoClusterSecret } from '../../../controllers/external/eso/kinds.ts';
import type { KubeObject } from '../../../shared/kube/objects.ts';
import type { Manifest } from '../../convert/manifest-text.ts';
import {
  isOfLastOperator,
  lineOn,
  lookupIn,
  looseLookupIn,
  textAt,
  type Findings,
  type Found,
  type Lookup,
  isWriter,
  ourKindOf,
} from '../manifests.ts';
import { namedOutside, type KeepList } from './keep.ts';
import { referencesOf } from './references.ts';
import { embeddedIn, makerOf, obstaclesOf, remarksOn, successorAmong } from './remarks.ts';
import { isSuperseded, successorOf, superseded, type Succession } from './successor.ts';

export interface ImportOptions {
  /** Drops the last operator's objects, in place of keeping them beside ours. */
  replace?: boolean;
  server?: string;
  kept?: KeepList;
  /** The last operator's objects that are not imported now, and still need their stores. */
  elsewhere?: readonly Found[];
  /** Those that patches may complete, and that are judged as they are built. */
  patched?: ReadonlySet<Found>;
  /** Why some objects have to stay as they are. */
  obstacles?: ReadonlyMap<Found, string>;
}

/** What stands in the place of one object. */
export interface Fate {
  ours?: KubeObject;
  theirs?: Manifest;
}

/** An object that is not here stays as it is. */
export type Fates = ReadonlyMap<Found, Fate>;

export interface Outcome {
  fates: Fates;
  /** Those that stay with the last operator at the user's wish, or with a store that does. */
  kept: ReadonlySet<Found>;
}

export function importObjects(
  all: readonly Found[],
  options: ImportOptions,
  findings: Findings,
): Outcome {
  const { replace = false } = options;
  const kept = keptAmong(all, options, findings);
  const theirs = all.filter((found) => isOfLastOperator(found.object) && !kept.has(found));
  const among = lookupIn(all);
  const successions = successionsOf(theirs, all, options);
  if (replace) refuseUnsucceeded(theirs, successions, among);
  findings.faults.push(...faultLines(successions));

  const readers = readersOf(all, kept, options);
  // What stays with the last operator may need any of its stores.
  const isDropped = (found: Found): boolean =>
    replace && !readers.has(found) && (findings.faults.length === 0 || isWriter(found.object));
  const fates = new Map<Found, Fate>();
  for (const found of theirs.filter((each) => !successions.get(each)?.faults)) {
    const { object } = found;
    const ours = successions.get(found)?.ours;
    const staying = ours ? superseded(object) : object;
    fates.set(found, { ours, theirs: isDropped(found) || makerOf(object) ? undefined : staying });
    const remarks = remarksOn(found, { ours, replace, among, reader: readers.get(found) });
    findings.notes.push(...remarks.map((each) => lineOn(found, each)));
  }
  findings.notes.push(...all.flatMap(embeddedIn), ...oursAmong(all, fates).flatMap(obstaclesOf));
  return { fates, kept };
}

function faultLines(successions: Map<Found, Succession>): string[] {
  return [...successions].flatMap(([found, { faults = [] }]) => {
    const place = found.refusal?.place;
    const placed = place ? { ...found, placeOf: () => place } : found;
    return faults.map((fault) => lineOn(placed, fault));
  });
}

function keptAmong(
  all: readonly Found[],
  { kept, elsewhere = [] }: ImportOptions,
  { notes }: Findings,
): Set<Found> {
  const theirs = all.filter(({ object }) => isOfLastOperator(object));
  const named = new Set(theirs.filter((found) => kept?.has(found)));
  const outside = namedOutside(all, elsewhere).filter((found) => kept?.has(found));
  const stores = looseLookupIn(
    [...named, ...outside].filter(({ object }) => !isSuperseded(object)),
  );
  notes.push(...(kept?.unmatched([...all, ...elsewhere]) ?? []));
  const readers = theirs.filter((found) => !named.has(found) && !isSuperseded(found.object));
  for (const found of readers) {
    const namespace = textAt(found.object, 'metadata', 'namespace');
    const needed = referencesOf(found.object).find(
      ({ kind, name }) => stores(kind, name, namespace).length > 0,
    );
    if (!needed) continue;
    named.add(found);
    notes.push(lineOn(found, { path: [], message: `kept, as ${needed.kind} ${needed.name} is` }));
  }
  return named;
}

/** For each store or generator that would be dropped, an object elsewhere that names it. */
function readersOf(
  all: readonly Found[],
  kept: ReadonlySet<Found>,
  { replace, elsewhere = [] }: ImportOptions,
): Map<Found, Found> {
  const staying = replace ? [...elsewhere, ...kept] : [];
  const among = looseLookupIn(all);
  return new Map(
    staying.flatMap((reader) => {
      const namespace = textAt(reader.object, 'metadata', 'namespace');
      // What could not be read whole may name any store.
      const named = reader.refusal
        ? all.filter(({ object }) => isWriter(reader.object) && !isWriter(object))
        : referencesOf(reader.object).flatMap(({ kind, name }) => among(kind, name, namespace));
      return named.map((found) => [found, reader] as const);
    }),
  );
}

/** Our objects as they are after the import. Each keeps the place of its original, for messages. */
export function oursAmong(all: readonly Found[], fates: Fates): Found[] {
  return all.flatMap((found) => {
    const ours = fates.get(found)?.ours;
    if (ours) return [{ ...found, object: { ...ours } }];
    return ourKindOf(found.object) ? [found] : [];
  });
}

/** Their children are left out, as their successors make their own. */
const clusterKinds: unknown[] = [EsoClusterSecret.kind, EsoClusterPushSecret.kind];

function successionsOf(
  theirs: Found[],
  objects: readonly Found[],
  { server, obstacles, patched }: ImportOptions,
): Map<Found, Succession> {
  const surroundings = { objects, server };
  const successions = new Map(
    theirs
      .filter(({ object }) => !isSuperseded(object) && !clusterKinds.includes(makerOf(object)))
      .map((found) => [
        found,
        madeByOther(found.object) ?? successorOf(found.object, surroundings, patched?.has(found)),
      ]),
  );
  for (const [found, message] of obstacles ?? []) {
    successions.set(found, { faults: [{ path: [], message }] });
  }
  for (const found of theirs) {
    const message = found.refusal?.message;
    if (message) successions.set(found, { faults: [{ path: [], message }] });
  }
  refuseDependents(successions);
  return successions;
}

function madeByOther(object: Manifest): Succession | undefined {
  const maker = makerOf(object);
  const message = `a ${maker} creates it, and would undo any change to it. Have Outrigger serve ESO's object in place`;
  return maker ? { faults: [{ path: ['metadata', 'ownerReferences'], message }] } : undefined;
}

/** To drop it would have it pruned, and its target with it. */
function refuseUnsucceeded(
  theirs: Found[],
  successions: Map<Found, Succession>,
  among: Lookup,
): void {
  const message =
    "it is not removed, because the Outrigger object that replaces it is not in these files. Give that object's file too";
  for (const found of theirs.filter(({ object }) => isSuperseded(object) && isWriter(object))) {
    if (!successorAmong(found.object, among))
      successions.set(found, { faults: [{ path: [], message }] });
  }
}

/** An object that was moved without its store would no longer be synced by either operator. */
function refuseDependents(successions: Map<Found, Succession>): void {
  const refused = looseLookupIn(
    [...successions].flatMap(([found, { faults }]) => (faults ? [found] : [])),
  );
  for (const [found, { faults: own = [] }] of successions) {
    if (found.refusal) continue;
    const namespace = textAt(found.object, 'metadata', 'namespace');
    const faults = referencesOf(found.object).flatMap(({ path, kind, name }) => {
      const [needed] = refused(kind, name, namespace);
      const place = needed?.placeOf ? ` (${needed.placeOf([])})` : '';
      return needed ? [{ path, message: `${kind} ${name}${place} cannot be imported` }] : [];
    });
    if (faults.length > 0) successions.set(found, { faults: [...own, ...faults] });
  }
}
