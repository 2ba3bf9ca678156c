import type * as z from 'zod';
import type { SourceRef } from '../../shared/unstable.ts';
import { bearerClient } from '../bearer.ts';
import type { ProviderContext } from '../define-provider.ts';
import { foundView, metadataView } from '../dialect.ts';
import { disabled, invalidRef, isDenied } from '../faults.ts';
import { pagesOf } from '../pages.ts';
import { urlOf, type Answer, type Call } from '../server.ts';
import { hasTags, type Store, type Stored } from '../store.ts';
import { tagsText } from '../views.ts';
import { codeOf, content, isNetworkRefusal, isNotFound } from './answers.ts';
import { grantNameOf, locationOf, objectTypes } from './clouds.ts';
import { loginOf } from './login.ts';
import {
  addressOf,
  answers,
  dialect,
  lastSegmentOf,
  metadataOf,
  Page,
  type Item,
  type VaultObject,
} from './objects.ts';
import type { AzureSpec } from './schema.ts';

/** A listing tells no versions, so a version check gets each object. */
export async function openKeyVault(spec: AzureSpec, ctx: ProviderContext): Promise<Store> {
  const vault = urlOf(spec.vaultUrl);
  const client = bearerClient(
    await ctx.server({ server: spec.vaultUrl }),
    await loginOf(spec, ctx),
    ctx,
  );
  const title = `Key Vault ${vault.host}`;
  const get = (call: Call, signal: AbortSignal): Promise<Answer> =>
    client.call({ ...call, query: { ...call.query, 'api-version': '7.4' } }, signal);

  return {
    title,
    identity: client.identity,
    dialect,
    locateSearch: () => locationOf(vault, 'secret', '*'),
    read,
    tags: async (ref, signal) => {
      const object = await objectAt({ ...ref, view: foundView }, signal);
      return object && (object.tags ?? {});
    },

    locate({ key, version = 'current' }) {
      const { type, name } = addressOf(key);
      if (!/^\w{1,64}$/.test(version))
        throw invalidRef('A version in Key Vault is an id of 32 digits and letters.');
      return locationOf(vault, type, name);
    },

    async writer() {
      const { azureDestination } = await import('./writer.ts');
      return (key, settings) => {
        const { type, name } = addressOf(key);
        if (type !== 'secret')
          throw invalidRef(`Only secrets can be pushed to Key Vault, and ${key} is not a secret.`);
        ctx.authorize('writeAzurekv', grantNameOf(vault, name));
        return azureDestination(get, { name, location: locationOf(vault, type, name) }, settings);
      };
    },

    async reach(signal) {
      const action = `reach ${title}`;
      const answer = await get({ action, path: 'secrets/outrigger-probe' }, signal);
      // To be denied a name, the caller had to be recognised.
      const isKnown = answer.status === 403 && codeOf(answer) !== '' && !isNetworkRefusal(answer);
      if (!isKnown && !isNotFound(answer)) content(action, answer, answers.secret);
    },

    readOld: async ({ key }, version, signal) =>
      /^[\da-f]{32}$/.test(version) ? read({ key, version, view: foundView }, signal) : undefined,

    versionAt: async ({ key, version }, time, signal) =>
      version || (await versionsOf(key, signal)).find(({ madeAt }) => madeAt <= time)?.id,

    async versionBefore({ key }, version, signal) {
      const all = await versionsOf(key, signal);
      const time = all.find(({ id }) => id === version)?.madeAt ?? -1;
      const [last, other] = all.filter(({ id, madeAt }) => id !== version && madeAt <= time);
      // The vault's times are in seconds, and nothing else puts versions in order.
      return last?.madeAt === other?.madeAt ? undefined : last?.id;
    },

    async *list({ tags }, signal) {
      for await (const item of itemsOf(
        { action: `list the secrets of ${title}`, path: 'secrets' },
        signal,
      )) {
        const name = lastSegmentOf(item);
        const isMatch = item.attributes.enabled !== false && hasTags(item.tags ?? {}, tags);
        yield isMatch ? { name, key: name, rest: name } : null;
      }
    },
  };

  async function read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    const object = await objectAt(ref, signal);
    if (!object) return undefined;
    return ref.view === metadataView
      ? { bytes: Buffer.from(tagsText(metadataOf(object))) }
      : { bytes: object.bytes, version: lastSegmentOf(object) };
  }

  async function objectAt(
    { key, version, view }: SourceRef,
    signal: AbortSignal,
  ): Promise<VaultObject | undefined> {
    const action = `read ${key} from ${title}`;
    const answer = await get({ action, path: `${pathOf(key)}/${version ?? ''}` }, signal);
    if (isNotFound(answer)) return undefined;
    const isDisabled = /^(Secret|Key|Certificate)Disabled$/.test(codeOf(answer));
    // To a `find` it is as good as deleted, so a hold or a delay keeps it in the target as it would that.
    if (isDisabled && view === foundView) return undefined;
    if (isDisabled) throw disabled(key, title);
    return content(action, answer, answers[addressOf(key).type]);
  }

  /** The newest first. None, if the identity may not list. */
  async function versionsOf(
    key: string,
    signal: AbortSignal,
  ): Promise<{ id: string; madeAt: number }[]> {
    const call = {
      action: `list the versions of ${key} in ${title}`,
      path: `${pathOf(key)}/versions`,
    };
    const items = await Array.fromAsync(itemsOf(call, signal)).catch((error: unknown) => {
      if (isDenied(error)) return [];
      throw error;
    });
    return items
      .map((item) => ({ id: lastSegmentOf(item), madeAt: (item.attributes.created ?? 0) * 1000 }))
      .sort((a, b) => b.madeAt - a.madeAt);
  }

  /** Only the query of a `nextLink` is taken, so the token goes to no other place. */
  async function* itemsOf(call: Call, signal: AbortSignal): AsyncIterable<z.infer<typeof Item>> {
    const pages = pagesOf({ clock: ctx.clock, signal }, async (next = '') => {
      const query = Object.fromEntries(new URLSearchParams(next.replace(/^[^?]*/, '')));
      const { value, nextLink } = content(call.action, await get({ ...call, query }, signal), Page);
      return { value, NextToken: nextLink ?? undefined };
    });
    for await (const { value } of pages) yield* value;
  }
}

function pathOf(key: string): string {
  const { type, name } = addressOf(key);
  return `${objectTypes[type]}/${name}`;
}
