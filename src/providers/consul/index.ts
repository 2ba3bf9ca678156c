import * as z from 'zod';
import { digest } from '../../shared/util/digest.ts';
import { defineProvider } from '../define-provider.ts';
import { invalidBackend, invalidKey, unavailable } from '../faults.ts';
import { prefix, ServerSpec, tokenSecretRef } from '../fields.ts';
import { asFolder, cleanPath } from '../paths.ts';
import { answerError, contentOf, serverGrant, type Answer, type Call } from '../server.ts';
import { probeName } from '../store.ts';

const Entries = z.tuple([z.object({ Value: z.base64().nullable(), ModifyIndex: z.int() })]);
const Keys = z.array(z.string());

/** Consul tells a key's index only along with its value, so it has no cheaper version check than a read. */
export const consul = defineProvider({
  name: 'consul',
  schema: ServerSpec.extend({
    prefix,
    auth: z.object({ tokenSecretRef }).optional().describe('An ACL token. The default is none.'),
  }).describe("Consul's KV store."),
  storeNames: ['Consul'],
  grant: serverGrant,
  async open(spec, ctx) {
    const server = await ctx.server(spec);
    // Consul would take the rest for part of each key, and confirm that none exists.
    const [, base] = /^(.*?)\/v1\/kv(\/|$)/.exec(server.url) ?? [];
    if (base) throw invalidBackend(`Leave /v1/kv out of Consul's address: give ${base}.`);
    const token = spec.auth?.tokenSecretRef && (await ctx.secret(spec.auth.tokenSecretRef));
    const title = `Consul at ${server.url}`;
    const get = (call: Call, signal: AbortSignal): Promise<Answer> =>
      server.call(
        { ...call, path: `v1/kv/${call.path}`, headers: { 'x-consul-token': token } },
        signal,
      );
    // Each token sees another listing, so one namespace's check must not speak for the next.
    const viewer = token === undefined ? '' : `#${ctx.namespace ?? ''}`;
    return {
      title,
      identity: digest(server.identity, token),
      prefix: spec.prefix,
      folders: 'values',
      locate: ({ key }) => `Consul/${server.url}/${nameOf(key)}`,
      locateSearch: ({ path }) => `Consul/${server.url}/${folderOf(path)}*${viewer}`,
      async reach(signal) {
        const action = `reach ${title}`;
        const answer = await get({ action, path: probeName }, signal);
        // To be denied this key, the token had to be recognised.
        if (answer.status === 403 && answer.body.includes('Permission denied')) return;
        content(action, answer, Entries);
      },
      async read({ key }, signal) {
        const action = `read ${nameOf(key)} from Consul`;
        const [entry] =
          content(action, await get({ action, path: nameOf(key) }, signal), Entries) ?? [];
        // The index counts the writes of the whole store, so a re-created key never repeats one.
        return (
          entry && {
            bytes: Buffer.from(entry.Value ?? '', 'base64'),
            version: String(entry.ModifyIndex),
          }
        );
      },
      async *list({ path }, signal) {
        const folder = folderOf(path);
        const action = `list ${JSON.stringify(folder)} in Consul`;
        const answer = await get({ action, path: folder, query: { keys: '' } }, signal);
        for (const name of content(action, answer, Keys) ?? []) {
          yield name.endsWith('/') ? null : { name, key: name, rest: name.slice(folder.length) };
        }
      },
    };
  },
});

function content<T>(action: string, answer: Answer, schema: z.ZodType<T>): T | undefined {
  const { status, headers } = answer;
  // A proxy's 404 has no index.
  if (status === 404 && headers['x-consul-index'] !== undefined) return undefined;
  if (status === 404)
    throw unavailable(action, 'HTTP 404', "Check the server's address. Leave out any /v1.");
  const found = status === 200 ? contentOf(answer, schema) : undefined;
  if (found === undefined) throw answerError(action, answer);
  return found;
}

function nameOf(key: string): string {
  const name = cleanPath(key);
  if (name === '') throw invalidKey(key, 'the name of a key');
  return name;
}

const folderOf = (path: string): string => asFolder(cleanPath(path));
