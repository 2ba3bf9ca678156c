import pLimit from 'p-limit';
import * as z from 'zod';
import { digest } from '../../shared/util/digest.ts';
import { missing, type SourceRef, type VersionQuery } from '../../shared/unstable.ts';
import type { Listed, Search, Tenant } from '../backend.ts';
import { denied, invalidKey, invalidRef } from '../faults.ts';
import { asFolder, cleanPath } from '../paths.ts';
import type { ConsulProvider } from '../providers.ts';
import { contentOf, Server, unexpected, type Answer, type Call } from '../server.ts';
import type { Store, Stored } from '../store.ts';

const Entries = z.tuple([z.object({ Value: z.base64().nullable(), ModifyIndex: z.int() })]);
const Keys = z.array(z.string());
const checkToken = 'Check the token and its policies.';

export class Consul implements Store {
  readonly title: string;
  readonly folders = 'values';
  readonly identity: string;
  readonly #server: Server;
  readonly #token: string | undefined;
  readonly #viewer: string;

  constructor(provider: ConsulProvider, tenant: Tenant) {
    this.#server = new Server(provider.server, tenant);
    this.#token = provider.token;
    this.#viewer = provider.token === undefined ? '' : `#${tenant.namespace ?? ''}`;
    this.title = `Consul at ${this.#server.url}`;
    this.identity = digest(tenant.cluster.name, provider);
  }

  locate(ref: SourceRef): string {
    return `Consul/${this.#server.url}/${nameOf(ref)}`;
  }

  /** Each token sees another listing, so one namespace's check must not speak for the next. */
  locateSearch(search: Search): string {
    return `Consul/${this.#server.url}/${folderOf(search)}*${this.#viewer}`;
  }

  async reach(signal: AbortSignal): Promise<void> {
    const action = `reach ${this.title}`;
    const answer = await this.#call({ action, path: 'v1/kv/outrigger/probe' }, signal);
    // To be denied this key, the token had to be recognised.
    if (answer.status === 403 && answer.text.includes('Permission denied')) return;
    content(action, answer, Entries);
  }

  async read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    const action = `read ${nameOf(ref)} from Consul`;
    const answer = await this.#call({ action, path: `v1/kv/${nameOf(ref)}` }, signal);
    const [entry] = content(action, answer, Entries) ?? [];
    if (!entry) return undefined;
    // The index counts the writes of the whole store, so a re-created key never repeats one.
    const version = String(entry.ModifyIndex);
    return { value: { bytes: Buffer.from(entry.Value ?? '', 'base64'), version }, version };
  }

  /** Consul tells a key's index only along with its value. */
  versions(queries: readonly VersionQuery[], signal: AbortSignal): Promise<string>[] {
    const limit = pLimit(10);
    return queries.map(({ ref }) =>
      limit(async () => (await this.read(ref, signal))?.version ?? missing),
    );
  }

  tags(): never {
    throw noTags();
  }

  async *list(search: Search, signal: AbortSignal): AsyncIterable<Listed | null> {
    const folder = folderOf(search);
    const action = `list ${JSON.stringify(folder)} in Consul`;
    const answer = await this.#call(
      { action, path: `v1/kv/${folder}`, query: { keys: '' } },
      signal,
    );
    const names = content(action, answer, Keys) ?? [];
    for (const name of names) {
      yield name.endsWith('/') ? null : { name, key: name, rest: name.slice(folder.length) };
    }
  }

  #call(call: Call, signal: AbortSignal): Promise<Answer> {
    return this.#server.call({ ...call, headers: { 'x-consul-token': this.#token } }, signal);
  }
}

function content<T>(action: string, answer: Answer, schema: z.ZodType<T>): T | undefined {
  const { status, headers } = answer;
  // A proxy's 404 has no index.
  if (status === 404 && headers['x-consul-index'] !== undefined) return undefined;
  if (status === 401 || status === 403) throw denied(action, `HTTP ${status}`, checkToken);
  const found = status === 200 ? contentOf(answer, schema) : undefined;
  if (found === undefined) throw unexpected(action, answer);
  return found;
}

function nameOf({ key, version, view }: SourceRef): string {
  if (version !== undefined)
    throw invalidRef('Consul keeps no old versions. Leave out the version.');
  if (view !== undefined) throw noTags();
  const name = cleanPath(key);
  if (name === '') throw invalidKey(key, 'the name of a key');
  return name;
}

function folderOf({ path, tags }: Search): string {
  if (Object.keys(tags).length > 0) throw noTags();
  return asFolder(cleanPath(path));
}

const noTags = (): Error => invalidRef('Keys in Consul have no tags or metadata.');
