import type { KubeObject, Live, ManagedFields } from '../../../src/shared/kube/objects.ts';
import { fieldSetOf, leavesOf, objectOf, type Leaves } from './fields.ts';

export type Writer = Pick<ManagedFields, 'manager' | 'operation' | 'subresource'>;

type Identity = Pick<KubeObject, 'apiVersion' | 'kind'> & {
  namespace?: string;
  name: string;
  uid: string;
};

/** One version of an object, with the owners of its fields. A write gives a new one. */
export class Stored {
  readonly identity: Identity;
  resourceVersion = 0;
  generation: number | undefined;
  deletionTimestamp: string | undefined;
  #leaves: Leaves = new Map();
  /** The paths of each writer, by its JSON. */
  #owners = new Map<string, Set<string>>();
  /** When each writer last changed anything, by its JSON. */
  #times = new Map<string, string>();
  #writer = '';
  #live: Live | undefined;

  constructor(identity: Identity) {
    this.identity = identity;
    // Only custom resources have one here.
    this.generation = identity.apiVersion === 'v1' ? undefined : 0;
  }

  /** To be asked only once it has its resourceVersion. */
  get live(): Live {
    return (this.#live ??= this.#rendered());
  }

  #rendered(): Live {
    const { apiVersion, kind, ...ids } = this.identity;
    const managedFields = [...this.#owners].map(([writer, paths]) => ({
      ...(JSON.parse(writer) as Writer),
      time: this.#times.get(writer),
      fieldsV1: fieldSetOf(paths),
    }));
    const { metadata, status, ...content } = objectOf(this.#leaves);
    const { generation, deletionTimestamp } = this;
    const resourceVersion = String(this.resourceVersion);
    return {
      ...{ apiVersion, kind, ...content },
      metadata: {
        ...(metadata ?? {}),
        ...ids,
        resourceVersion,
        generation,
        deletionTimestamp,
        managedFields,
      },
      status: generation === undefined ? undefined : { observedGeneration: -1, ...(status ?? {}) },
    };
  }

  /** Always with force. What the writer no longer sends goes, unless another owns it too. */
  applied(intent: object, writer: Writer): Stored {
    const wanted = scoped(intent, writer);
    const id = JSON.stringify(writer);
    const leaves = new Map([...this.#leaves, ...wanted]);
    for (const path of this.#owners.get(id) ?? []) {
      const isShared = this.#owners
        .entries()
        .some(([other, paths]) => other !== id && paths.has(path));
      if (!wanted.has(path) && !isShared) leaves.delete(path);
    }
    return this.#next(leaves, id, () => wanted.keys());
  }

  /** The writer comes to own what it changes. */
  updated(content: object, writer: Writer): Stored {
    const untouched = [...this.#leaves].filter(([path]) => !isInScope(path, writer));
    const leaves = new Map([...untouched, ...scoped(content, writer)]);
    const changed = [...leaves.keys()].filter(
      (path) => leaves.get(path) !== this.#leaves.get(path),
    );
    return this.#next(leaves, JSON.stringify(writer), (kept) => [...kept, ...changed]);
  }

  terminating(time: string): Stored {
    const next = this.#next(this.#leaves, '', () => []);
    next.deletionTimestamp = time;
    next.generation &&= next.generation + 1;
    return next;
  }

  /** A write that is stored moves its writer's time, which has whole seconds, and nobody else's. */
  stamp(now: number): void {
    this.#times.set(this.#writer, new Date(now).toISOString().replace(/\.\d+/, ''));
  }

  isSameAs(other: Stored): boolean {
    return (
      this.#text(() => true) === other.#text(() => true) && this.#ownership() === other.#ownership()
    );
  }

  #next(leaves: Leaves, writer: string, owned: (kept: Set<string>) => Iterable<string>): Stored {
    const next = new Stored(this.identity);
    const stays = (path: string): boolean => leaves.get(path) === this.#leaves.get(path);
    const owners = new Map(
      [...this.#owners].map(([id, paths]) => [id, new Set([...paths].filter(stays))]),
    );
    owners.set(writer, new Set(owned(owners.get(writer) ?? new Set())));
    next.#owners = new Map([...owners].filter(([, paths]) => paths.size > 0));
    next.#leaves = leaves;
    next.#times = new Map(this.#times);
    next.#writer = writer;
    next.resourceVersion = this.resourceVersion;
    next.deletionTimestamp = this.deletionTimestamp;
    const isSpec = (path: string): boolean => path.startsWith('f:spec');
    const isNew = this.generation === 0 || this.#text(isSpec) !== next.#text(isSpec);
    next.generation = this.generation === undefined ? undefined : this.generation + Number(isNew);
    return next;
  }

  #text(counts: (path: string) => boolean): string {
    return [...this.#leaves]
      .filter(([path]) => counts(path))
      .map(String)
      .sort()
      .join();
  }

  #ownership(): string {
    return [...this.#owners].map(([id, paths]) => id + [...paths].sort().join()).join();
  }
}

const ownable =
  /^f:(?!apiVersion|kind|metadata\nf:(?!labels|annotations|finalizers|ownerReferences))/;

function isInScope(path: string, { subresource }: Writer): boolean {
  return ownable.test(path) && path.startsWith('f:status') === (subresource === 'status');
}

function scoped(object: object, writer: Writer): Leaves {
  return new Map([...leavesOf(object)].filter(([path]) => isInScope(path, writer)));
}
