// Objects as a user gave them: which of our kinds they are, and what is said about them.
import { slamdevGroup } from '../../controllers/external/adoption/predecessors.ts';
import { pathText, type Fault, type Path } from '../../controllers/external/eso/fit.ts';
import { esoGeneratorGroup, esoGroup } from '../../controllers/external/eso/kinds.ts';
import {
  ClusterExternalBackend,
  ExternalBackend,
} from '../../controllers/external/kinds/backend.ts';
import {
  ClusterExternalConfigMap,
  ClusterExternalSecret,
} from '../../controllers/external/kinds/cluster.ts';
import { generatorKinds } from '../../controllers/external/kinds/generators.ts';
import { ExternalConfigMap, ExternalSecret } from '../../controllers/external/kinds/sync.ts';
import { ClusterPushSecret, PushSecret } from '../../controllers/push/kinds.ts';
import { groupOf, sameKind, type Kind } from '../../shared/kube/kind.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import type { Manifest } from '../convert/manifest-text.ts';

export interface Found {
  object: Manifest;
  /** `file:line`, if it is from a file. */
  placeOf?: (path: Path) => string;
  /** The place of the overlay, if this is the object as that one builds it. */
  overlay?: string;
  /** As its file has it, if an overlay has built this one. */
  written?: Manifest;
  /** A part of that overlay that may change what it reads, and that was not followed. */
  unfollowed?: string;
  /** Why it cannot be imported from where it stands. */
  refusal?: { place?: string; message: string };
  /** What to say if it is imported. */
  remarks?: Fault[];
}

export interface Findings {
  faults: string[];
  notes: string[];
}

export const isOfLastOperator = (object: Manifest): boolean =>
  [esoGroup, esoGeneratorGroup, slamdevGroup].includes(groupOf(object));

export const pusherKinds: Kind[] = [PushSecret, ClusterPushSecret];

/** Goes by the name alone, which ESO's kind shares. */
export const isPusher = (object: { kind: string }): boolean =>
  pusherKinds.some(({ kind }) => kind === object.kind);

/** Those that have targets or remote keys, by themselves or through their children. */
export const writerKinds: Kind[] = [
  ExternalSecret,
  ExternalConfigMap,
  ClusterExternalSecret,
  ClusterExternalConfigMap,
  ...pusherKinds,
];

/** Goes by the name alone, which the last operator's kind shares. */
export const isWriter = (object: { kind: string }): boolean =>
  writerKinds.some(({ kind }) => kind === object.kind);

export const ourKinds: Kind[] = [
  ExternalBackend,
  ClusterExternalBackend,
  ...generatorKinds,
  ...writerKinds,
];

export function ourKindOf(object: Pick<Kind, 'apiVersion' | 'kind'>): Kind | undefined {
  return ourKinds.find((kind) => sameKind(kind, object));
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce(
    (within, step) =>
      Array.isArray(within) ? (within[Number(step)] as unknown) : fieldOf(within, String(step)),
    value,
  );
}

export function listAt(value: unknown, path: Path): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

export function textAt(value: unknown, ...path: Path): string | undefined {
  const found = valueAt(value, path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

/** Those that may be the object that is named. A namespace that is not given may be any. */
export type Lookup = (kind: string, name?: string, namespace?: string) => readonly Found[];

const lookups = new WeakMap<readonly Found[], Lookup>();

/** A list is indexed once, so it must not change afterwards. */
export function lookupIn(all: readonly Found[]): Lookup {
  const lookup = lookups.get(all) ?? indexed(all);
  lookups.set(all, lookup);
  return lookup;
}

function indexed(all: readonly Found[]): Lookup {
  const keyOf = (...parts: unknown[]): string => JSON.stringify(parts);
  const by = (...fields: string[]): Map<string, Found[]> =>
    Map.groupBy(all, ({ object }) =>
      keyOf(object.kind, ...fields.map((field) => textAt(object, 'metadata', field))),
    );
  const [anywhere, placed] = [by('name'), by('name', 'namespace')];
  return (kind, name, namespace) =>
    kind.startsWith('Cluster') || !namespace
      ? (anywhere.get(keyOf(kind, name)) ?? [])
      : [namespace, undefined].flatMap((each) => placed.get(keyOf(kind, name, each)) ?? []);
}

export const isFilledInLater = (text = ''): boolean => /\{\{|\$\{/.test(text);

/** As `lookupIn`, but what Helm or Flux fills in later may be any kind of store, name or namespace. */
export function looseLookupIn(all: readonly Found[]): Lookup {
  const exact = lookupIn(all);
  const partsOf = ({ object }: Found): (string | undefined)[] => [
    object.kind,
    ...['name', 'namespace'].map((field) => textAt(object, 'metadata', field)),
  ];
  const named = all.filter(({ object }) => !isWriter(object));
  const open = named.filter((found) => partsOf(found).some(isFilledInLater));
  const mayEqual = (a?: string, b?: string): boolean =>
    !a || !b || a === b || isFilledInLater(a) || isFilledInLater(b);
  return (...wanted) => [
    ...exact(...wanted),
    ...(wanted.some(isFilledInLater) ? named : open).filter((found) =>
      partsOf(found).every((part, index) => mayEqual(part, wanted[index])),
    ),
  ];
}

/** Such as `db.yaml:7: ExternalSecret shop/db: spec.target: …` */
export function lineOn({ object, placeOf }: Found, { path, message }: Fault): string {
  const name = ['namespace', 'name'].flatMap((field) => textAt(object, 'metadata', field) ?? []);
  const title = `${object.kind} ${name.join('/')}`.trimEnd();
  return [placeOf?.(path), title, pathText(path), message].filter(Boolean).join(': ');
}
