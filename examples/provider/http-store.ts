import {
  answerError,
  defineProvider,
  SecretKeyRef,
  serverGrant,
  ServerSpec,
} from 'outrigger/controllers';
import { events } from './events.ts';

export const httpStore = defineProvider({
  name: 'httpStore',
  schema: ServerSpec.extend({
    tokenSecretRef: SecretKeyRef.describe("The store's token, from a Secret."),
  }).describe('A small HTTP store.'),
  grant: serverGrant,
  events,
  async open(spec, ctx) {
    const server = await ctx.server(spec);
    const headers = { authorization: `Bearer ${await ctx.secret(spec.tokenSecretRef)}` };
    const title = `the HTTP store at ${server.url}`;
    return {
      title,
      locate: ({ key }) => `HttpStore/${server.url}/${key}`,
      async read({ key }, signal) {
        const action = `read ${key} from ${title}`;
        const answer = await server.call({ action, path: `values/${key}`, headers }, signal);
        const version = answer.headers['x-version']?.toString();
        // Only the store sets x-version. A 404 without it may be a proxy's, and is no deletion.
        if (version && answer.status === 200) return { bytes: answer.body, version };
        if (version && answer.status === 404) return undefined;
        throw answerError(action, answer);
      },
      async reach(signal) {
        const action = `reach ${title}`;
        const answer = await server.call({ action, path: 'health', headers }, signal);
        if (answer.status !== 204) throw answerError(action, answer);
      },
    };
  },
});
