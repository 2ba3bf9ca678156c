import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { rolloutPolicyOf } from '../../../extensions/rollout-policy/api.ts';
import type {
  Backend,
  Folders,
  Listed,
  OpenBackend,
  RemoteValue,
} from '../../../providers/backend.ts';
import { isForbidden } from '../../../providers/grants/check.ts';
import type { Context } from '../../../shared/index.ts';
import { Namespace } from '../../../shared/kinds.ts';
import type { ReadOptions, SourceRef } from '../../../shared/unstable.ts';
import type { FoundBackend } from '../catalog.ts';
import type { Holdings, Line } from '../holdings.ts';
import { admit } from './conditions.ts';
import { credentialKinds, Credentials } from './credentials.ts';
import { providerOf } from './provider.ts';

export const readerKinds = [Namespace, ...credentialKinds] as const;
type ReaderContext = Context<(typeof readerKinds)[number]>;

export interface ReaderOptions {
  openBackend: OpenBackend;
  namespace: string;
  checkSeconds: number;
  /** The sources are to wake the object only until it has synced. */
  once: boolean;
  holdings: Holdings;
}

export type Value = RemoteValue & Line & { revision?: string };

/** One pass's reads from one backend. Each key is read once, however many entries name it. */
export class Reader {
  readonly prefix: string;
  readonly folders: Folders;
  readonly #backend: Backend;
  readonly #ctx: ReaderContext;
  readonly #options: ReadOptions & Pick<ReaderOptions, 'holdings'>;
  readonly #limit = pLimit(20);
  readonly #values = new Map<string, Promise<Value | undefined>>();
  readonly #searches = new Map<string, Promise<Listed[] | undefined>>();

  private constructor(
    backend: Backend,
    prefix: string,
    ctx: ReaderContext,
    options: ReadOptions & Pick<ReaderOptions, 'holdings'>,
  ) {
    this.prefix = prefix;
    this.folders = backend.folders;
    this.#backend = backend;
    this.#ctx = ctx;
    this.#options = options;
  }

  static async open(
    { object, checker: by }: FoundBackend,
    ctx: ReaderContext,
    options: ReaderOptions,
  ): Promise<Reader> {
    const { namespace, checkSeconds: everySeconds, once, holdings } = options;
    await admit(object, namespace, ctx);
    const provider = await providerOf(new Credentials(object, namespace, ctx));
    const backend = await options.openBackend(provider, { cluster: ctx.cluster, namespace });
    const { aws, consul } = object.spec.provider;
    const prefix = (aws ?? consul)?.prefix ?? '';
    return new Reader(backend, prefix, ctx, { check: { everySeconds, by }, once, holdings });
  }

  /** Throws if the key or the search is malformed or not granted. Makes no call. */
  check(ref: SourceRef): void {
    this.#backend.values.locate(ref);
  }

  value(ref: SourceRef): Promise<Value | undefined> {
    return this.#once(this.#values, ref, async () => {
      const { values } = this.#backend;
      const { holdings, ...options } = this.#options;
      const line = {
        location: values.locate(ref),
        track: values.history?.trackOf(ref) || undefined,
      };
      const supply = await rolloutPolicyOf(this.#ctx).read(values, ref, {
        ...options,
        ...holdings.optionsFor(line),
      });
      holdings.note(ref.key, line, supply);
      return supply.value && { ...supply.value, ...line, revision: supply.revision };
    });
  }

  async search(ref: SourceRef, isWanted: (listed: Listed) => boolean): Promise<Listed[]> {
    const listed = await this.#once(
      this.#searches,
      ref,
      async () => (await this.#ctx.read(this.#backend.names, ref, this.#options))?.value,
    );
    const matches = [];
    for (const each of listed ?? []) {
      // A slow pattern must not keep the deadline from being noticed.
      await setImmediate(undefined, { signal: this.#ctx.signal });
      if (isWanted(each)) matches.push(each);
    }
    return matches;
  }

  /** A key that cannot be read for another reason counts, so that its read reports why. */
  isGranted({ key }: Listed): boolean {
    try {
      this.check({ key });
      return true;
    } catch (error) {
      return !isForbidden(error);
    }
  }

  #once<T>(made: Map<string, Promise<T>>, ref: SourceRef, read: () => Promise<T>): Promise<T> {
    const id = JSON.stringify([ref.key, ref.version, ref.view]);
    const reading = made.get(id) ?? this.#limit(read);
    made.set(id, reading);
    return reading;
  }
}
