// Objects as a user gave them, and what is said about them.
import { slamdevGroup } from '../../controllers/external/adoption/predecessors.ts';
import { pathText, type Fault, type Path } from '../../controllers/external/eso/fit.ts';
import { esoGeneratorGroup, esoGroup } from '../../controllers/external/eso/kinds.ts';
import { groupOf } from '../../shared/kube/kind.ts';
import { fieldOf } from '../../shared/kube/objects.ts';

export interface Manifest extends Record<string, unknown> {
  apiVersion: string;
  kind: string;
}

export const isManifest = (value: unknown): value is Manifest =>
  typeof fieldOf(value, 'apiVersion') === 'string' && typeof fieldOf(value, 'kind') === 'string';

export interface Found {
  object: Manifest;
  /** `file:line`, if it is from a file. */
  placeOf?: (path: Path) => string;
}

export interface Findings {
  faults: string[];
  notes: string[];
}

export const isOfLastOperator = (object: Manifest): boolean =>
  [esoGroup, esoGeneratorGroup, slamdevGroup].includes(groupOf(object));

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

/** Such as `db.yaml:7: ExternalSecret shop/db: spec.target: …` */
export function lineOn({ object, placeOf }: Found, { path, message }: Fault): string {
  const name = ['namespace', 'name'].flatMap((field) => textAt(object, 'metadata', field) ?? []);
  const title = `${object.kind} ${name.join('/')}`.trimEnd();
  return [placeOf?.(path), title, pathText(path), message].filter(Boolean).join(': ');
}
