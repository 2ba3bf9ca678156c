// What import has to say of an object, short of refusing it.
import { isDeepStrictEqual } from 'node:util';
import { slamdevGroup } from '../../../controllers/external/adoption/predecessors.ts';
import type { Fault } from '../../../controllers/external/eso/fit.ts';
import { backendKinds, translate } from '../../../controllers/external/eso/translate.ts';
import { inClusterNote } from '../../../providers/in-cluster.ts';
import { providers } from '../../../providers/index.ts';
import { TerminalError } from '../../../shared/index.ts';
import { groupOf } from '../../../shared/kube/kind.ts';
import type { KubeObject } from '../../../shared/kube/objects.ts';
import type { Manifest } from '../../convert/manifest-text.ts';
import {
  isFilledInLater,
  isOfLastOperator,
  lineOn,
  textAt,
  valueAt,
  type Found,
  type Lookup,
  isPusher,
  isWriter,
  ourKindOf,
  listAt,
} from '../manifests.ts';
import { referencesOf } from './references.ts';
import { superseded } from './successor.ts';
import { variablesIn } from './variables.ts';

interface Circumstances {
  /** Its successor, if this import makes one. */
  ours: KubeObject | undefined;
  replace: boolean;
  /** Looks among all that are imported together. */
  among: Lookup;
  /** An object elsewhere, for which it has to stay. */
  reader: Found | undefined;
}

export function remarksOn(
  { object: theirs, remarks = [] }: Found,
  { ours, replace, among, reader }: Circumstances,
): Fault[] {
  const maker = makerOf(theirs);
  if (maker) return [{ path: [], message: `left out, as its ${maker} makes it` }];
  if (reader)
    return [{ path: [], message: `it stays, as ${reader.placeOf?.([]) ?? ''} still names it` }];
  if (!ours) return replace ? divergence(theirs, among) : [];
  const messages = [
    replace && isWriter(theirs) && `replaced in one step. ${riskOfDeleting(theirs)}`,
    groupOf(theirs) === slamdevGroup &&
      !isWriter(theirs) &&
      'stop its operator first: it overwrites any target',
  ];
  return [
    ...remarks,
    ...leftOut(theirs),
    ...absentNeeds(theirs, among),
    ...pushedGenerators(theirs),
    ...variablesIn({ metadata: ours.metadata, spec: theirs.spec }),
    ...messages.flatMap((message) => (message ? { path: [], message } : [])),
  ];
}

const riskOfDeleting = (theirs: Manifest): string =>
  isPusher(theirs)
    ? 'With deletionPolicy Delete, deleting the old object also deletes its remote keys'
    : "Until Outrigger's object is Ready, deleting the old object also deletes its target";

function pushedGenerators(theirs: Manifest): Fault[] {
  const message =
    'its values will be replaced only for a new force-sync annotation, and not in each refreshInterval';
  return referencesOf(theirs).flatMap(({ path }) =>
    path.includes('selector') ? { path, message } : [],
  );
}

function leftOut(theirs: Manifest): Fault[] {
  const known = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];
  // In a cluster, ESO has set a finalizer of its own.
  const isWritten = textAt(theirs, 'metadata', 'uid') === undefined;
  const paths = [
    ['spec', 'controller'],
    ['metadata', 'ownerReferences'],
    ...(isWritten ? [['metadata', 'finalizers']] : []),
    ...Object.keys(theirs).flatMap((field) => (known.includes(field) ? [] : [[field]])),
  ];
  return paths
    .filter((path) => Boolean(valueAt(theirs, path)))
    .map((path) => ({ path, message: "this field is not copied to Outrigger's object" }));
}

function absentNeeds(theirs: Manifest, among: Lookup): Fault[] {
  const namespace = textAt(theirs, 'metadata', 'namespace');
  return referencesOf(theirs).flatMap(({ path, kind, name }) => {
    const kinds = [kind, backendKinds.get(kind) ?? kind];
    const isThere = kinds.some((each) => among(each, name, namespace).length > 0);
    const message = `${kind} ${name} is not among these objects. Import it too, unless you already have`;
    return isThere || isFilledInLater(name) ? [] : [{ path, message }];
  });
}

/** Somebody may have edited the old object since it was superseded. */
function divergence(theirs: Manifest, among: Lookup): Fault[] {
  const ours = successorAmong(theirs, among);
  const old = translate(theirs);
  if (!ours || !old) return [];
  const stoodDown = superseded({ ...ours, apiVersion: theirs.apiVersion }).spec;
  const message =
    "ESO's object is removed, although its spec differs from that of Outrigger's object";
  return isDeepStrictEqual(old.spec, stoodDown) ? [] : [{ path: ['spec'], message }];
}

export function successorAmong(theirs: Manifest, among: Lookup): Manifest | undefined {
  const [name, namespace] = ['name', 'namespace'].map((field) => textAt(theirs, 'metadata', field));
  const kind = backendKinds.get(theirs.kind) ?? theirs.kind;
  return among(kind, name, namespace).find(({ object }) => ourKindOf(object))?.object;
}

/** The kind of the object that controls this one. */
export function makerOf(object: Manifest): string | undefined {
  const owners = listAt(object, ['metadata', 'ownerReferences']);
  const controller = owners.find((each) => valueAt(each, ['controller']));
  return textAt(controller, 'kind');
}

/** What will keep a backend from working, though the API server takes it. */
export function obstaclesOf(found: Found): string[] {
  return providers.flatMap(({ name, schema, grant }) => {
    const path = ['spec', 'provider', name];
    const spec = schema.safeParse(valueAt(found.object, path)).data;
    if (spec === undefined) return [];
    try {
      const notes = (grant.needs(spec).servers ?? []).flatMap(
        (origin) => inClusterNote(origin) ?? [],
      );
      const place = valueAt(spec, ['server']) === undefined ? path : [...path, 'server'];
      return notes.map((message) => lineOn(found, { path: place, message }));
    } catch (error) {
      if (!(error instanceof TerminalError)) throw error;
      const message = `imported, but it will be ${error.reason}: ${error.message.replace(/\.$/, '')}`;
      return lineOn(found, { path, message });
    }
  });
}

/** Such as in a HelmRelease's values. A patch is no object. */
export function embeddedIn(found: Found): string[] {
  const { object } = found;
  const holdsOne =
    !isOfLastOperator(object) &&
    /apiVersion\W+external-secrets\.io\/v1/.test(
      JSON.stringify({ ...object, metadata: undefined }, (name, value: unknown) =>
        name.startsWith('patches') ? undefined : value,
      ),
    );
  return holdsOne
    ? [lineOn(found, { path: [], message: "holds objects of ESO's, which are left alone" })]
    : [];
}
