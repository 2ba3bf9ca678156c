import { createHmac } from 'node:crypto';
import type { Cluster } from '../../kit/cluster.ts';
import type {
  ClusterHealth,
  Context,
  DeletionRefusal,
  GetOptions,
  ListQuery,
  OpenSource,
  ReadOptions,
  Supply,
} from '../../kit/context.ts';
import type { Permit, Readable } from '../../kit/controller.ts';
import { indexesOf, readableKinds } from '../../kit/declarations.ts';
import type { Index } from '../../kit/define-index.ts';
import { TerminalError } from '../../kit/errors.ts';
import type { Source, SourceRef } from '../../kit/source.ts';
import { Secret, ServiceAccount } from '../../kube/built-in.ts';
import type { Kube } from '../../kube/client.ts';
import { kindClient, placed, type Client, type Write } from '../../kube/kind-client.ts';
import { sameKind, type Kind, type ObjectOf } from '../../kube/kind.ts';
import type { Live, ObjectRef } from '../../kube/objects.ts';
import { Key, keyOf, keyText, missing, objectVersion } from '../../messages/key.ts';
import type { Log } from '../../util/system.ts';
import { ObjectReader } from '../dependencies/object-reader.ts';
import { readSource, type SourceReadParts } from '../dependencies/source-reads.ts';
import { explainRead, explainToken } from '../namespace-scope.ts';
import type { Audit } from '../reporting/audit.ts';
import type { Settings } from '../settings.ts';
import { childManagerOf } from './field-managers.ts';
import type { Primary } from './primary.ts';

export interface ContextParts extends SourceReadParts {
  scope: { cluster: Cluster & { digestKey: string }; log: Log; settings: Settings };
  subject: Primary;
  /** Whether the app has a controller for a kind. */
  isControlled(kind: Kind): boolean;
  /** Bound to `signal`. */
  kube: Kube;
  /** A read that other passes may share. */
  sharedGet: Kube['get'];
  audit: Audit;
  admitDeletion: Context['admitDeletion'];
  health: Context['health'];
  checks: { run(open: OpenSource): Promise<number> };
}

/** Holds a controller to what it has declared. */
export class PassContext implements Context<Readable, Permit> {
  readonly cluster: Cluster;
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly fieldManager: string;
  readonly cache: ObjectReader;
  readonly enqueued = new Map<string, Key>();
  /** The pass has read a Secret or a backend. */
  sawValues: boolean;
  readonly #parts: ContextParts;

  constructor(parts: ContextParts) {
    const { name, readerRoleArn, grants } = parts.scope.cluster;
    const { role, live } = parts.subject;
    const { controller } = role;
    this.cluster = { name, readerRoleArn, grants };
    this.signal = parts.signal;
    this.log = parts.scope.log;
    this.fieldManager = childManagerOf(controller.name, keyOf(controller.kind, live.metadata));
    this.cache = new ObjectReader(
      { get: parts.sharedGet, list: (...query) => parts.kube.list(...query) },
      parts.reads,
    );
    this.sawValues = sameKind(controller.kind, Secret);
    this.#parts = parts;
  }

  async get<K extends Kind>(
    kind: K,
    ref: ObjectRef,
    { ignoreStatus }: GetOptions = {},
  ): Promise<Live<ObjectOf<K>> | undefined> {
    this.#admit(kind);
    const live = await this.cache
      .get(kind, this.#placed(kind, ref), ignoreStatus)
      .catch(explainRead);
    return live && kind.parse(live);
  }

  async list<K extends Kind>(kind: K, query: ListQuery = {}): Promise<Live<ObjectOf<K>>[]> {
    this.#admit(kind);
    return (await this.cache.list(kind, query).catch(explainRead)).map((live) => kind.parse(live));
  }

  async lookup<I extends Index>(
    index: I,
    key: string | readonly string[],
    query: ListQuery = {},
  ): Promise<Live<ObjectOf<I['kind']>>[]> {
    if (!indexesOf(this.#parts.subject.role.controller).includes(index)) {
      throw undeclared(`uses the index ${index.name}, but does not list it under \`reads\``);
    }
    this.#admit(index.kind);
    const matches = await this.cache.lookup(index, [key].flat(), query).catch(explainRead);
    return matches.map((live) => index.kind.parse(live));
  }

  client<K extends Kind>(kind: K): Client<K> {
    const { kube, subject } = this.#parts;
    const permits =
      subject.role.controller.writes?.filter((each) => sameKind(each.kind, kind)) ?? [];
    this.#admit(kind, permits.length > 0);
    return kindClient(kube, kind, {
      fieldManager: this.fieldManager,
      namespace: subject.live.metadata.namespace,
      guard: async (write, send) => {
        if (!permits.some(({ verbs }) => verbs.includes(write.verb))) {
          throw undeclared(
            `calls ${write.verb} on ${kind.plural}, which \`writes\` does not allow`,
          );
        }
        const result = await send();
        this.#noteWrite(kind, write, result);
        return result;
      },
    });
  }

  token(account: ObjectRef, audiences: readonly string[] = []): Promise<string> {
    if (!this.#parts.subject.role.controller.requestsTokens) {
      throw undeclared('requests a token, but does not set `requestsTokens`');
    }
    this.sawValues = true;
    const place = this.#placed(ServiceAccount, account);
    return this.#parts.kube
      .token(place, audiences)
      .catch((error: unknown) => explainToken(place, error));
  }

  digest(...values: unknown[]): string {
    // The field manager stands for the controller and the object.
    return createHmac('sha256', this.#parts.scope.cluster.digestKey)
      .update(JSON.stringify([this.fieldManager, ...values]))
      .digest('base64url')
      .slice(0, 22);
  }

  health(cluster: string): Promise<ClusterHealth | undefined> {
    if (!this.#parts.subject.role.controller.hub)
      throw undeclared("asks for a cluster's health, but does not set `hub`");
    return this.#parts.health(cluster);
  }

  enqueue(kind: Kind, ref: ObjectRef): void {
    if (!this.#parts.isControlled(kind)) {
      throw undeclared(`enqueues a ${kind.kind}, but the app has no controller for that kind`);
    }
    const key = Key.safeParse(keyOf(kind, this.#placed(kind, ref))).data;
    if (!key) throw undeclared(`enqueues a ${kind.kind} with an invalid name or namespace`);
    this.enqueued.set(keyText(key), key);
  }

  read<V>(source: Source<V>, ref: SourceRef, options: ReadOptions = {}): Promise<Supply<V>> {
    // A run for another cluster would get round the hub's holds.
    if (this.#parts.subject.role.controller.hub)
      throw undeclared('reads a backend, which one with `hub` may not');
    this.sawValues = true;
    return readSource(this.#parts, source, ref, options);
  }

  admitDeletion(ticket?: number, names?: readonly string[]): Promise<DeletionRefusal | undefined> {
    return this.#parts.admitDeletion(ticket, names);
  }

  refresh(open: OpenSource): Promise<number> {
    return this.#parts.checks.run(open);
  }

  /** Only a write that was conditional on what the pass saw can be known to hide nobody else's. */
  #noteWrite(kind: Kind, { verb, target }: Write, result: Live | undefined): void {
    const { subject, audit } = this.#parts;
    audit.wrote(verb, { kind: kind.kind, metadata: target });
    const { uid, resourceVersion } = target;
    const guarded = uid && resourceVersion && objectVersion({ ...target, uid, resourceVersion });
    const base = verb === 'create' ? missing : guarded;
    const copy = structuredClone(result);
    this.cache.written(kind, target, base, copy);
    if (copy && base === objectVersion(subject.live.metadata)) subject.advance(copy);
  }

  #placed(kind: Kind, { namespace, name }: ObjectRef): ObjectRef {
    return placed(kind, { namespace, name }, this.#parts.subject.live.metadata.namespace);
  }

  #admit(kind: Kind, isWritten = false): void {
    this.signal.throwIfAborted();
    const readable = readableKinds(this.#parts.subject.role.controller);
    if (!isWritten && !readable.some((declared) => sameKind(declared, kind))) {
      throw undeclared(`reads ${kind.plural}, but lists them under neither \`reads\` nor \`owns\``);
    }
    if (sameKind(kind, Secret)) this.sawValues = true;
  }
}

function undeclared(fault: string): TerminalError {
  return new TerminalError('ControllerError', `The controller ${fault}.`);
}
