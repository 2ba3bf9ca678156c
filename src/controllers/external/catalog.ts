import type { AnyGenerator, Issuer } from '../../generators/define-issuer.ts';
import { generators } from '../../generators/index.ts';
import type { Needs } from '../../providers/grants.ts';
import {
  TerminalError,
  type Context,
  type Kind,
  type KubeObject,
  type Live,
  type ObjectOf,
} from '../../shared/index.ts';
import type { ReadOptions } from '../../shared/unstable.ts';
import { backendControllerNames } from './backend/controller.ts';
import type { BackendKind, BackendObject } from './kinds/backend.ts';
import type { BackendRef, GeneratorRef } from './kinds/entries.ts';
import { ClusterGenerator, memberOf } from './kinds/generators.ts';

export interface FoundBackend {
  object: BackendObject;
  /** Who opens it for the version checks of what is read through it. */
  checker: NonNullable<ReadOptions['check']>['by'];
}

export interface FoundGenerator<Generator = AnyGenerator> {
  generator: Generator;
  object: KubeObject;
}

/** Finds the backends and generators that a spec names: among Outrigger's kinds, or among ESO's. */
export interface Catalog {
  backend(ref: BackendRef): Promise<FoundBackend>;
  generator(ref: GeneratorRef): Promise<FoundGenerator | undefined>;
}

/** Woken by its status, every reader would call a backend that has just begun to fail. */
export const specOnly = { ignoreStatus: true };

export function ownCatalog(
  ctx: Context<Kind>,
  backendKinds: Record<BackendRef['kind'], BackendKind>,
  generatorKinds: ReadonlyMap<AnyGenerator, Kind>,
): Catalog {
  return {
    async backend({ kind, name }) {
      const object = await ctx.get(backendKinds[kind], { name }, specOnly);
      if (!object) throw await backendNotFound(ctx, { kind, name }, backendKinds);
      return { object, checker: { controller: backendControllerNames[kind], object } };
    },
    generator: (ref) =>
      generatorAt(ref, generatorKinds, (kind) => ctx.get(kind, { name: ref.name }, specOnly)),
  };
}

/** `get` reads the object of a kind that has the reference's name. */
export async function generatorAt(
  { kind }: GeneratorRef,
  kinds: ReadonlyMap<AnyGenerator, Kind>,
  get: <K extends Kind>(kind: K) => Promise<Live<ObjectOf<K>> | undefined>,
): Promise<FoundGenerator | undefined> {
  if (kind === ClusterGenerator.kind) {
    const wrapper = await get(ClusterGenerator);
    return wrapper && unwrapped(wrapper);
  }
  const [generator, of] = kinds.entries().find(([each]) => each.kind === kind) ?? [];
  const object = of && (await get(of));
  return generator && object && { generator, object };
}

/** What a namespace must be granted to have credentials issued. */
export const issuerNeeds = ({ kind, grant }: Issuer, spec: unknown): Needs => ({
  generators: [kind],
  ...grant.needs(spec),
});

export function unwrapped(wrapper: ObjectOf<typeof ClusterGenerator>): FoundGenerator {
  const { kind, generator: members } = wrapper.spec;
  const generator = generators.find((each) => each.kind === kind);
  const spec = members[memberOf(kind)];
  if (generator && spec) return { generator, object: { ...wrapper, spec } };
  const message = `ClusterGenerator ${wrapper.metadata.name} is of the kind ${kind}, and so needs generator.${memberOf(kind)}.`;
  throw new TerminalError('InvalidGenerator', message);
}

const otherScope = {
  ExternalBackend: 'ClusterExternalBackend',
  ClusterExternalBackend: 'ExternalBackend',
} as const;

export async function backendNotFound(
  ctx: Context<Kind>,
  { kind, name }: BackendRef,
  kinds: Record<BackendRef['kind'], Kind>,
): Promise<TerminalError> {
  const other = kinds[otherScope[kind]];
  // An installation for some namespaces may not read the cluster's kind.
  const namesake = await ctx.get(other, { name }, specOnly).catch(() => undefined);
  const fix = namesake
    ? `There is a ${other.kind} of that name. To use it, give the reference kind: ${other.kind}.`
    : `Create it${kind === 'ExternalBackend' ? ' in this namespace' : ''}, or correct the reference.`;
  return new TerminalError('BackendNotFound', `${kinds[kind].kind} ${name} does not exist. ${fix}`);
}
