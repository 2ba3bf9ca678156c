import { digest } from '../host/digest.ts';
import type { Log } from '../host/host.ts';
import { Secret } from '../kube/built-in.ts';
import type { KubeClient } from '../kube/client.ts';
import { groupOf, sameKind, type Kind } from '../kube/kind.ts';
import type { KubeObject, Live, ObjectRef } from '../kube/objects.ts';
import { keyOf, missing, objectVersion } from '../messages/key.ts';
import { readableKinds, type AnyController } from './app.ts';
import type { Scope } from './cell.ts';
import type { DueChecks } from './checks.ts';
import type { Cluster } from './cluster.ts';
import type {
  CheckRequest,
  Context,
  GetOptions,
  ListQuery,
  OpenSource,
  ReadOptions,
} from './controller.ts';
import { RetryableError, TerminalError } from './failure.ts';
import { dependencyId, type Dependency, type Reader } from './ledger/records.ts';
import type { Reads } from './reads.ts';
import type { Source, SourceRef } from './source.ts';
import { listTopic, objectTopic, sourceTopic, wholeObject, withoutStatus } from './topics.ts';

export interface ContextParts {
  scope: Scope;
  controller: AnyController;
  reader: Reader;
  /** Bound to `signal`. */
  kube: KubeClient;
  signal: AbortSignal;
  reads: Reads;
  checks: DueChecks;
}

const maxListings = 4;
/** Ten years: a longer interval means never, and would overflow a date. */
const longestCheckSeconds = 315_360_000;

export class PassContext implements Context {
  readonly cluster: Cluster;
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly fieldManager: string;
  /** The pass has read a Secret or a backend. */
  sawValues = false;
  readonly #parts: ContextParts;
  readonly #objects = new Map<string, Promise<Live | undefined>>();

  constructor(parts: ContextParts) {
    const { name, readerRoleArn, grants } = parts.scope.cluster;
    const { group, kind, namespace, name: owner } = parts.reader.object;
    this.cluster = { name, readerRoleArn, grants };
    this.signal = parts.signal;
    this.log = parts.scope.log;
    // One manager for each owner, or two owners of one object would erase each other's fields.
    this.fieldManager = `outrigger.dev/${parts.controller.name}/${digest(group, kind, namespace, owner)}`;
    this.#parts = parts;
  }

  async get<T extends KubeObject>(
    kind: Kind<T>,
    ref: ObjectRef,
    { ignoreStatus }: GetOptions = {},
  ): Promise<Live<T> | undefined> {
    const live = await this.live(kind, ref, ignoreStatus ? withoutStatus : wholeObject);
    return (
      live && kind.parse(structuredClone(ignoreStatus ? { ...live, status: undefined } : live))
    );
  }

  /** An object as the server gave it. A pass reads each once, so it acts on one version of it. */
  live(
    kind: Kind,
    { namespace, name }: ObjectRef,
    variant = wholeObject,
  ): Promise<Live | undefined> {
    this.#admit(kind);
    const { kube, reads, reader } = this.#parts;
    const ref = {
      name,
      namespace: kind.namespaced ? (namespace ?? reader.object.namespace) : undefined,
    };
    if (kind.namespaced && ref.namespace === undefined) {
      throw new TerminalError(
        'ControllerError',
        `A ${kind.kind} cannot be read without a namespace.`,
      );
    }
    const dependency = { ...onObject(kind, ref), variant };
    const read = async (): Promise<Live | undefined> => {
      await reads.announce([dependency]);
      const live = await kube.get(kind, ref);
      reads.saw(dependency, objectVersion(live?.metadata));
      return live;
    };
    const reading = this.#objects.get(dependencyId(dependency)) ?? read();
    this.#objects.set(dependencyId(dependency), reading);
    return reading;
  }

  /** Notes the pass's own write to an object that it has read. */
  wrote(kind: Kind, ref: ObjectRef, result: Live | undefined): void {
    this.#parts.reads.wrote(onObject(kind, ref), objectVersion(result?.metadata));
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: ListQuery = {}): Promise<Live<T>[]> {
    this.#admit(kind);
    const { kube, reads } = this.#parts;
    const namespace = kind.namespaced ? query.namespace : undefined;
    const topic = listTopic({ group: groupOf(kind), kind: kind.kind }, namespace);
    const list = { topic, variant: wholeObject };
    await reads.announce([list]);

    // A match is known only once it has been read, too late for its edge: so list again.
    for (let listing = 1; listing <= maxListings; listing++) {
      const objects = await kube.list(kind, { namespace, labelSelector: query.labelSelector });
      const matches = objects.map(({ metadata }) => onObject(kind, metadata));
      const covered = matches.every((match) => reads.isAnnounced(match));
      await reads.announce(matches);
      if (!covered) continue;
      reads.saw(list, 'listed');
      for (const { metadata } of objects)
        reads.saw(onObject(kind, metadata), objectVersion(metadata));
      return objects.map((object) => kind.parse(object));
    }
    throw new RetryableError('ListUnsettled', `New ${kind.plural} keep appearing in the list.`);
  }

  async read<V>(
    source: Source<V>,
    ref: SourceRef,
    { check, once }: ReadOptions = {},
  ): Promise<V | undefined> {
    this.signal.throwIfAborted();
    const { reads } = this.#parts;
    const dependency = {
      topic: sourceTopic(source.locate(ref)),
      variant: digest(ref.key, ref.version),
      check: check && this.#checkOf(ref, check),
    };
    await reads.announce([dependency]);
    if (once) reads.dropOnSuccess(dependency);
    this.sawValues = true;
    const reading = await source.read(ref, this.signal);
    reads.saw(dependency, reading?.version ?? missing);
    return reading?.value;
  }

  refresh(open: OpenSource): Promise<number> {
    return this.#parts.checks.run(open);
  }

  #checkOf({ key, version }: SourceRef, { by, everySeconds }: CheckRequest): Dependency['check'] {
    const { shortestCheckSeconds } = this.#parts.scope.settings;
    const wholeSeconds = Math.min(Math.floor(everySeconds), longestCheckSeconds);
    return {
      checker: { controller: by.controller, object: keyOf(by.object, by.object.metadata) },
      everySeconds: Math.max(wholeSeconds, shortestCheckSeconds),
      ref: { key, version },
    };
  }

  #admit(kind: Kind): void {
    this.signal.throwIfAborted();
    if (!readableKinds(this.#parts.controller).some((declared) => sameKind(declared, kind))) {
      throw new TerminalError(
        'ControllerError',
        `The controller reads ${kind.plural}, but lists them under neither \`reads\` nor \`owns\`.`,
      );
    }
    if (sameKind(kind, Secret)) this.sawValues = true;
  }
}

function onObject(kind: Kind, ref: ObjectRef): Dependency {
  return { topic: objectTopic(keyOf(kind, ref)), variant: wholeObject };
}
