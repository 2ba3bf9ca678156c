import pLimit from 'p-limit';
import { digest } from '../../shared/util/digest.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import { missing, type SourceRef } from '../../shared/unstable.ts';
import type { ProviderContext } from '../define-provider.ts';
import { denied, invalidKey, invalidRef } from '../faults.ts';
import { asFolder, cleanPath } from '../paths.ts';
import { contentOf, type Answer, type Call } from '../server.ts';
import {
  hasTags,
  numberBefore,
  type Listed,
  type Search,
  type Store,
  type Stored,
  type Tags,
} from '../store.ts';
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
export async function openVault(spec: VaultSpec, ctx: ProviderContext): Promise<Store> {
  const api = await VaultApi.open(spec, ctx, await authOf(spec.auth, ctx));
  const isV2 = spec.version === 'v2';

  return {
    title: `Vault at ${api.url}`,
    folders: 'fields',
    dialect: { missingAdvice },
    identity: digest(api.loginId, spec.namespace, spec.path, spec.version),
    locate: (ref) => locationOf(secretPlace(ref)),
    locateSearch: (search) => `${locationOf(folderPlace(search))}/*`,
    reach: (signal) => api.reach(signal),
    keepAlive: (signal) => api.keepAlive(signal),
    read,
    async writer() {
      const { vaultDestination } = await import('./writer.ts');
      return (key, settings) => {
        const place = secretPlace({ key });
        ctx.authorize('writeVault', `${place.mount}/${place.name}`);
        return vaultDestination(api, { place, location: locationOf(place), isV2 }, settings);
      };
    },
    readOld: ({ key }, version, signal) => read({ key, version }, signal),
    versionBefore: (_, version) => Promise.resolve(numberBefore(version)),
    tags: async (ref, signal) => tagsAt(secretPlace(ref), signal),

    /** Goes back by number, as many policies allow the data alone. */
    async versionAt(ref, time, signal) {
      if (!isV2) return undefined;
      for (let { version } = ref; ;) {
        const { action, answer } = await getData({ ...ref, version }, signal);
        const live = content(action, answer, V2Secret);
        const { metadata } = (live ?? contentOf(answer, V2Deleted))?.data ?? {};
        if (!metadata) return undefined;
        if (Date.parse(metadata.created_time) <= time)
          return live && versionOf(metadata.version, metadata);
        version = numberBefore(String(metadata.version));
        if (!version || Number(ref.version) > 0) return undefined;
      }
    },

    /** As v1, people also read engines that make a credential for each read, so a check makes none. */
    versions(queries, signal) {
      const limit = pLimit(sideBySide);
      return queries.map(async ({ ref }) =>
        isV2 ? limit(() => currentVersion(ref, signal)) : undefined,
      );
    },

    /** Goes down a level at a time. */
    async *list(search, signal) {
      const top = folderPlace(search);
      const shown = asFolder(cleanPath(search.path));
      const limit = pLimit(sideBySide);
      const below = (rest: string): Place => ({ ...top, name: asFolder(top.name) + rest });
      const matchOf = async (rest: string): Promise<Listed | null> => {
        if (rest.endsWith('/')) return null;
        const key = apiPath(below(rest), 'data');
        const needsTags = Object.keys(search.tags).length > 0;
        const tags = needsTags ? await limit(() => tagsAt(below(rest), signal)) : {};
        return hasTags(tags, search.tags) ? { name: shown + rest, rest, key } : null;
      };

      for (let folders = ['']; folders.length > 0;) {
        const listings = folders.map(async (folder) => {
          const keys = await limit(() => keysIn(below(folder), signal));
          return keys.map((key) => folder + key);
        });
        const level = (await finishAll(listings)).flat();
        yield* await finishAll(level.map(matchOf));
        folders = level.filter((rest) => rest.endsWith('/'));
      }
    },
  };

  async function read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    const { action, answer } = await getData(ref, signal);
    if (!isV2) {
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

  async function getData(
    ref: SourceRef,
    signal: AbortSignal,
  ): Promise<{ action: string; answer: Answer }> {
    const place = secretPlace(ref);
    const action = `read ${place.mount}/${place.name} from Vault`;
    const query = ref.version === undefined ? undefined : { version: ref.version };
    const path = apiPath(place, 'data');
    const answer = await api.get({ action, path, query }, signal);
    if (answer.status !== 403) return { action, answer };
    const fix = spec.auth ? 'Check the token, and' : 'Give the backend an auth, or check';
    throw denied(action, 'HTTP 403', `${fix} that a policy allows reading ${path}.`);
  }

  /** To a KV v1 engine, `data/` is one more folder, so it too answers that there is no such secret. */
  function missingAdvice(key: string): string | undefined {
    if (!isV2) return undefined;
    const path = apiPath(secretPlace({ key }), 'data');
    const fix = path.includes('/data/data/')
      ? "Leave data out of the key and the backend's path."
      : "If the engine is KV v1, set the backend's version.";
    return `Vault was asked for ${path}. ${fix}`;
  }

  async function keysIn(place: Place, signal: AbortSignal): Promise<string[]> {
    const action = `list ${place.mount}/${place.name} in Vault`;
    const call = { action, path: apiPath(place, 'metadata'), query: { list: 'true' } };
    return content(action, await api.get(call, signal), Keys)?.data.keys ?? [];
  }

  async function currentVersion(ref: SourceRef, signal: AbortSignal): Promise<string> {
    const call = metadataCall(secretPlace(ref));
    const answer = await api.attempt(call, signal);
    // Many policies allow the data alone.
    if (answer.status === 403) return (await read(ref, signal))?.version ?? missing;
    const metadata = content(call.action, answer, Metadata)?.data;
    return metadata ? versionIn(metadata, Number(ref.version ?? 0), ctx.clock.now()) : missing;
  }

  async function tagsAt(place: Place, signal: AbortSignal): Promise<Tags | undefined> {
    const call = metadataCall(place);
    const metadata = content(call.action, await api.get(call, signal), Metadata)?.data;
    if (!metadata) return undefined;
    const { created_time, current_version, delete_version_after = '0s' } = metadata;
    const own = { created_time, current_version: String(current_version), delete_version_after };
    return { ...own, ...metadata.custom_metadata };
  }

  function metadataCall(place: Place): Call {
    const action = `read the metadata of ${place.mount}/${place.name} from Vault`;
    return { action, path: apiPath(place, 'metadata') };
  }

  function secretPlace({ key, version, view }: SourceRef): Place {
    const place = placeOf(spec, key);
    const fix = spec.path ? '' : ". Begin it with the mount, or set the backend's path";
    if (place.name === '') throw invalidKey(key, `the path of a secret within a mount${fix}`);
    if (!isV2 && (version ?? view) !== undefined) throw onlyInV2();
    if (!/^\d{1,9}$/.test(version ?? '0')) throw invalidRef('A version in Vault is a number.');
    return place;
  }

  function folderPlace({ path, tags }: Search): Place {
    const place = placeOf(spec, path);
    if (place.mount === '')
      throw invalidRef('The backend names no mount, so the path must begin with one.');
    if (!isV2 && Object.keys(tags).length > 0) throw onlyInV2();
    return place;
  }

  function apiPath({ mount, name }: Place, part: 'data' | 'metadata'): string {
    return isV2 ? `${mount}/${part}/${name}` : `${mount}/${name}`;
  }

  function locationOf({ mount, name }: Place): string {
    return `Vault/${api.url}/${spec.namespace ?? ''}/${mount}/${name}`;
  }
}

const onlyInV2 = (): Error => invalidRef('KV v1 keeps no versions and no metadata.');
