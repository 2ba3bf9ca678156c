import { Readable } from 'node:stream';
import * as z from 'zod';
import { backendName, defineProvider } from '../define-provider.ts';
import { foundView } from '../dialect.ts';
import { denied } from '../faults.ts';
import type { Store } from '../store.ts';

const FakeSpec = z.object({
  data: z
    .array(
      z.object({
        key: z.string().max(512).describe('The key.'),
        value: z.string().describe('Its value, in clear.'),
        version: z.string().max(128).optional().describe('The version that an entry must ask for.'),
      }),
    )
    .max(1000)
    .describe('The keys and their values.'),
  validationResult: z
    .int()
    .optional()
    .describe('Any value but 0 keeps the backend from being Ready.'),
});

/** It makes no call, so it needs no grant. A change to the backend wakes its readers. */
export const fake = defineProvider({
  name: 'fake',
  schema: FakeSpec.describe('Values in the backend itself, for tests and examples.'),
  storeNames: ['Fake'],
  grant: { needs: () => ({}) },
  open({ data, validationResult }, ctx) {
    const title = `the fake store ${ctx.object.name}`;
    const versionsOf = Map.groupBy(data, ({ key }) => key);
    const read: Store['read'] = ({ key, version = '', view }) => {
      const all = (versionsOf.get(key) ?? []).map((each) => ({
        ...each,
        version: each.version ?? '',
      }));
      // A `find` takes the version that is last as text.
      const wanted =
        view === foundView
          ? all
              .map((each) => each.version)
              .sort()
              .at(-1)
          : version;
      const entry = all.findLast((each) => each.version === wanted);
      return Promise.resolve(entry && { bytes: Buffer.from(entry.value) });
    };
    return {
      title,
      locate: ({ key }) => `Fake/${backendName(ctx)}/${key}`,
      locateSearch: () => `Fake/${backendName(ctx)}/*`,
      dialect: { ignoresPath: true, matchView: foundView },
      read,
      readOld: () => Promise.resolve(undefined),
      list: () => Readable.from(versionsOf.keys().map((name) => ({ name, key: name, rest: name }))),
      reach: () =>
        validationResult
          ? Promise.reject(denied(`reach ${title}`, 'validationResult', 'Set that to 0.'))
          : Promise.resolve(),
    };
  },
});
