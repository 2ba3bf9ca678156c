import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { rolloutPolicyOf } from '../../../extensions/rollout-policy/api.ts';
import { isForbidden } from '../../../providers/grants.ts';
import type { Backend, RemoteValue } from '../../../providers/sources.ts';
import type { Listed } from '../../../providers/store.ts';
import type { Context } from '../../../shared/index.ts';
import type { ReadOptions, SourceRef } from '../../../shared/unstable.ts';
import type { SourceId, SourceVersions } from '../sync/source-versions.ts';

export type Value = RemoteValue & SourceId & { revision?: string };

/** One reconcile's reads from one backend. Each key is read once, however many entries name it. */
export class Reader {
  readonly backend: Backend;
  readonly #ctx: Context;
  readonly #versions: SourceVersions;
  readonly #options: ReadOptions;
  readonly #limit = pLimit(20);
  readonly #values = new Map<string, Promise<Value | undefined>>();
  readonly #searches = new Map<string, Promise<Listed[] | undefined>>();

  constructor(backend: Backend, ctx: Context, versions: SourceVersions, options: ReadOptions) {
    this.backend = backend;
    this.#ctx = ctx;
    this.#versions = versions;
    this.#options = options;
  }

  /** Throws if the key or the search is malformed or not granted. Makes no call. */
  check(ref: SourceRef): void {
    this.backend.values.locate(ref);
  }

  value(ref: SourceRef): Promise<Value | undefined> {
    return this.#once(this.#values, ref, async () => {
      const { values } = this.backend;
      const id = {
        location: values.locate(ref),
        track: values.history?.trackOf(ref) || undefined,
      };
      const supply = await rolloutPolicyOf(this.#ctx).read(values, ref, {
        ...this.#options,
        ...this.#versions.optionsFor(id),
      });
      this.#versions.note(ref.key, id, supply);
      return supply.value && { ...supply.value, ...id, revision: supply.revision };
    });
  }

  async search(ref: SourceRef, isWanted: (listed: Listed) => boolean): Promise<Listed[]> {
    const listed = await this.#once(
      this.#searches,
      ref,
      async () => (await this.#ctx.read(this.backend.names, ref, this.#options))?.value,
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
    if (this.backend.isOutsideGrants?.(key)) return false;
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
