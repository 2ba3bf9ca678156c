// The kinds of a cluster, by the names that kubectl knows them by.
import * as z from 'zod';
import { EsoClusterStore, EsoSecret, EsoStore } from '../../controllers/external/eso/kinds.ts';
import { InputError } from '../generate/errors.ts';
import type { UserCluster } from '../migrate/cluster.ts';
import { groupOf, type Resource } from '../../shared/kube/kind.ts';
import { Key, keyOf } from '../../shared/messages/key.ts';
import { ourKinds } from '../migrate/manifests.ts';
import type { Fleet } from './fleet.ts';

export interface NamedKind extends Resource {
  shortNames: readonly string[];
  /** An app of Outrigger's has defined it. */
  isOurs: boolean;
}

const Names = z.array(z.string()).default([]);
const Served = z.object({
  resource: z.string(),
  responseKind: z.object({ kind: z.string() }).optional(),
  scope: z.string(),
  shortNames: Names,
  categories: Names,
});
const Version = z.object({ version: z.string(), resources: z.array(Served).default([]) });
const Group = z.object({
  metadata: z.object({ name: z.string().default('') }),
  versions: z.array(Version),
});
const Discovery = z.object({ items: z.array(Group) });

const aggregated = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(',');

/** Each in its preferred version, which the server lists first. */
export async function discover(cluster: UserCluster): Promise<NamedKind[]> {
  const answers = await Promise.all(
    ['/api', '/apis'].map((path) => cluster.kube.discover(path, aggregated)),
  );
  const groups = answers.flatMap((answer) => {
    const { data } = Discovery.safeParse(answer);
    if (!data)
      throw new InputError(
        'Its API server does not list its kinds as Kubernetes 1.27 and later do.',
      );
    return data.items;
  });
  const kinds = groups.flatMap(({ metadata: { name: group }, versions }) =>
    versions.flatMap(({ version, resources }) =>
      resources.map(({ resource, responseKind, scope, shortNames, categories }) => ({
        ...{ apiVersion: group ? `${group}/${version}` : version, kind: responseKind?.kind ?? '' },
        ...{ plural: resource, namespaced: scope === 'Namespaced' },
        ...{ shortNames, isOurs: categories.includes('outrigger') },
      })),
    ),
  );
  return Array.from(
    Map.groupBy(kinds, (kind) => `${kind.plural}.${groupOf(kind)}`).values(),
  ).flatMap((all) => all.slice(0, 1));
}

/** These need no cluster to be asked, which may be the very thing that is down. */
const bundled: NamedKind[] = [
  ...ourKinds.map((kind) => ({
    ...kind,
    shortNames: kind.definition?.shortNames ?? [],
    isOurs: true,
  })),
  { ...EsoSecret, shortNames: ['es'], isOurs: false },
  { ...EsoStore, shortNames: ['ss'], isOurs: false },
  { ...EsoClusterStore, shortNames: ['css'], isOurs: false },
];

function isCalled(kind: NamedKind, typed: string): boolean {
  const [name = '', ...group] = typed.toLowerCase().split('.');
  const names = [kind.kind.toLowerCase(), kind.plural, ...kind.shortNames];
  return names.includes(name) && (group.length === 0 || group.join('.') === groupOf(kind));
}

export async function kindCalled(fleet: Fleet, typed: string): Promise<NamedKind> {
  const among = (kinds: NamedKind[]): NamedKind | undefined =>
    kinds
      .filter((kind) => isCalled(kind, typed))
      .sort((a, b) => Number(b.isOurs) - Number(a.isOurs))[0];
  const ask = (): Promise<NamedKind[]> =>
    fleet.ask(async (entry) =>
      entry.host === 'worker' && !(await fleet.hasContext(entry))
        ? []
        : discover(await fleet.reach(entry)),
    );
  const kind = among(bundled) ?? among(await ask());
  if (kind) return kind;
  const unasked = fleet.missing.map(
    ({ cluster, cause }) => ` ${cluster} could not be asked: ${cause}`,
  );
  throw new InputError(`No cluster has a kind ${typed}.${unasked.join('')}`);
}

export interface Named {
  kind: NamedKind;
  name: string;
}

/** From `KIND/NAME`. */
export async function objectCalled(fleet: Fleet, typed: string): Promise<Named> {
  const [kind = '', name = '', ...more] = typed.split('/');
  if (!kind || !name || more.length > 0)
    throw new InputError(`Write ${typed} as KIND/NAME, such as xs/db.`);
  return { kind: await kindCalled(fleet, kind), name };
}

export function keyIn({ kind, name }: Named, namespace: string): Key {
  const { data, error } = Key.safeParse(
    keyOf(kind, { name, namespace: kind.namespaced ? namespace : undefined }),
  );
  if (data) return data;
  throw new InputError(`No object can have that ${String(error.issues[0]?.path[0])}.`);
}
