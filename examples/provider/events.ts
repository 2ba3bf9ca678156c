import type { Provider } from 'outrigger/controllers';
import * as z from 'zod';

const Changed = z.object({
  source: z.literal('com.example.store'),
  detail: z.object({ server: z.string(), key: z.string(), version: z.string() }),
});

export const events: Provider['events'] = {
  patterns: { Changes: { source: ['com.example.store'] } },
  changes(event) {
    const { data } = Changed.safeParse(event);
    if (!data) return undefined;
    const { server, key, version } = data.detail;
    return [{ location: `HttpStore/${server}/${key}`, version, lag: 'seconds' }];
  },
};
