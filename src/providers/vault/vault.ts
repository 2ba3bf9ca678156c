import pLimit from 'p-limit';
import { digest } from '../../shared/util/digest.ts';
import type { Clock } from '../../shared/util/system.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { missing, type SourceRef, type VersionQuery } from '../../shared/unstable.ts';
import type { ProviderContext } from '../define-provider.ts';
import { invalidKey, invalidRef } from '../faults.ts';
import { asFolder, cleanPath } from '../paths.ts';
import { contentOf, type Answer, type Call } from '../server.ts';
import { hasTags, type Listed, type Search, type Store, type Stored, type Tags } from '../store.ts';
import {
  content,
  Keys,
  Metadata,
  textAt,
  V1Secret,
  V2Deleted,
  V2Secret,
  versionIn,
  versionOf,
} from './answers.ts';
import { VaultApi } from './api.ts';
import { authOf } from './auth.ts';
import { placeOf, type Place } from './places.ts';
import type { VaultSpec } from './schema.ts';

const sideBySide = 10;

/** The KV engine, in either version. */
export class Vault implements Store {
  readonly title: string;
  readonly folders = 'fields';
  readonly identity: string;
  readonly #spec: VaultSpec;
  readonly #api: VaultApi;
  readonly #clock: Clock;
  readonly #isV2: boolean;

  static async open(spec: VaultSpec, ctx: ProviderContext): Promise<Vault> {
    const api = new VaultApi(spec, await ctx.server(spec), await authOf(spec.auth, ctx), ctx);
    return new Vault(spec, api, ctx.clock);
  }

  private constructor(spec: VaultSpec, api: VaultApi, clock: Clock) {
    this.#api = api;
    this.#spec = spec;
    this.#clock = clock;
    this.#isV2 = spec.version === 'v2';
    this.title = `Vault at ${api.url}`;
    this.identity = digest(api.loginId, spec.namespace, spec.path, spec.version);
  }

  locate(ref: SourceRef): string {
    return this.#location(this.#secret(ref));
  }

  locateSearch(search: Search): string {
    return `${this.#location(this.#folder(search))}/*`;
  }

  reach(signal: AbortSignal): Promise<void> {
    return this.#api.reach(signal);
  }

  keepAlive(signal: AbortSignal): Promise<number | undefined> {
    return this.#api.keepAlive(signal);
  }

  async read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    const { action, answer } = await this.#getData(ref, signal);
    if (!this.#isV2) {
      const isThere = content(action, answer, V1Secret);
      return isThere && { bytes: textAt(answer, ['data']) };
    }
    const { metadata } = content(action, answer, V2Secret)?.data ?? {};
    if (!metadata) return undefined;
    return {
      bytes: textAt(answer, ['data', 'data']),
      version: versionOf(metadata.version, metadata),
    };
  }

  readOld({ key }: SourceRef, version: string, signal: AbortSignal): Promise<Stored | undefined> {
    return this.read({ key, version }, signal);
  }

  /** Goes back by number, as many policies allow the data alone. */
  async versionAt(ref: SourceRef, time: number, signal: AbortSignal): Promise<string | undefined> {
    if (!this.#isV2) return undefined;
    for (let { version } = ref; ;) {
      const { action, answer } = await this.#getData({ ...ref, version }, signal);
      const live = content(action, answer, V2Secret);
      const { metadata } = (live ?? contentOf(answer, V2Deleted))?.data ?? {};
      if (!metadata) return undefined;
      if (Date.parse(metadata.created_time) <= time)
        return live && versionOf(metadata.version, metadata);
      if (metadata.version === 1 || Number(ref.version) > 0) return undefined;
      version = String(metadata.version - 1);
    }
  }

  versions(queries: readonly VersionQuery[], signal: AbortSignal): Promise<string | undefined>[] {
    const limit = pLimit(sideBySide);
    return queries.map(async ({ ref }) =>
      this.#isV2 ? limit(() => this.#currentVersion(ref, signal)) : undefined,
    );
  }

  async tags(ref: SourceRef, signal: AbortSignal): Promise<Tags | undefined> {
    return this.#tagsAt(this.#secret(ref), signal);
  }

  /** Goes down a level at a time. */
  async *list(search: Search, signal: AbortSignal): AsyncIterable<Listed | null> {
    const top = this.#folder(search);
    const shown = asFolder(cleanPath(search.path));
    const limit = pLimit(sideBySide);
    const below = (rest: string): Place => ({ ...top, name: asFolder(top.name) + rest });
    const matchOf = async (rest: string): Promise<Listed | null> => {
      if (rest.endsWith('/')) return null;
      const key = this.#path(below(rest), 'data');
      const needsTags = Object.keys(search.tags).length > 0;
      const tags = needsTags ? await limit(() => this.#tagsAt(below(rest), signal)) : {};
      return hasTags(tags, search.tags) ? { name: shown + rest, rest, key } : null;
    };

    for (let folders = ['']; folders.length > 0;) {
      const listings = folders.map(async (folder) => {
        const keys = await limit(() => this.#keysIn(below(folder), signal));
        return keys.map((key) => folder + key);
      });
      const level = (await finishAll(listings)).flat();
      yield* await finishAll(level.map(matchOf));
      folders = level.filter((rest) => rest.endsWith('/'));
    }
  }

  async #getData(ref: SourceRef, signal: AbortSignal): Promise<{ action: string; answer: Answer }> {
    const place = this.#secret(ref);
    const action = `read ${place.mount}/${place.name} from Vault`;
    const query = ref.version === undefined ? undefined : { version: ref.version };
    const answer = await this.#api.get({ action, path: this.#path(place, 'data'), query }, signal);
    return { action, answer };
  }

  async #keysIn(place: Place, signal: AbortSignal): Promise<string[]> {
    const action = `list ${place.mount}/${place.name} in Vault`;
    const call = { action, path: this.#path(place, 'metadata'), query: { list: 'true' } };
    return content(action, await this.#api.get(call, signal), Keys)?.data.keys ?? [];
  }

  async #currentVersion(ref: SourceRef, signal: AbortSignal): Promise<string> {
    const call = this.#metadataCall(this.#secret(ref));
    const answer = await this.#api.attempt(call, signal);
    // Many policies allow the data alone.
    if (answer.status === 403) return (await this.read(ref, signal))?.version ?? missing;
    const metadata = content(call.action, answer, Metadata)?.data;
    return metadata ? versionIn(metadata, Number(ref.version ?? 0), this.#clock.now()) : missing;
  }

  async #tagsAt(place: Place, signal: AbortSignal): Promise<Tags | undefined> {
    const call = this.#metadataCall(place);
    const metadata = content(call.action, await this.#api.get(call, signal), Metadata)?.data;
    if (!metadata) return undefined;
    const { created_time, current_version, delete_version_after = '0s' } = metadata;
    const own = { created_time, current_version: String(current_version), delete_version_after };
    return { ...own, ...metadata.custom_metadata };
  }

  #metadataCall(place: Place): Call {
    const action = `read the metadata of ${place.mount}/${place.name} from Vault`;
    return { action, path: this.#path(place, 'metadata') };
  }

  #secret({ key, version, view }: SourceRef): Place {
    const place = placeOf(this.#spec, key);
    if (place.name === '') throw invalidKey(key, 'the path of a secret within a mount');
    if (!this.#isV2 && (version ?? view) !== undefined) throw onlyInV2();
    if (!/^\d{1,9}$/.test(version ?? '0')) throw invalidRef('A version in Vault is a number.');
    return place;
  }

  #folder({ path, tags }: Search): Place {
    const place = placeOf(this.#spec, path);
    if (place.mount === '') throw invalidRef('The backend names no mount, so the path must.');
    if (!this.#isV2 && Object.keys(tags).length > 0) throw onlyInV2();
    return place;
  }

  #path({ mount, name }: Place, part: 'data' | 'metadata'): string {
    return this.#isV2 ? `${mount}/${part}/${name}` : `${mount}/${name}`;
  }

  #location({ mount, name }: Place): string {
    return `Vault/${this.#api.url}/${this.#spec.namespace ?? ''}/${mount}/${name}`;
  }
}

const onlyInV2 = (): Error => invalidRef('KV v1 keeps no versions and no metadata.');
