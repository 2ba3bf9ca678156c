// What a deployment must know of an app's own providers. It never loads the app, so this crosses as data.
import * as z from 'zod';
import { providers as bundled } from '../../providers/index.ts';
import { providersOf } from '../../providers/lookup.ts';
import type { App } from '../../shared/index.ts';

export const ownProvidersFile = 'providers.json';

const EventPattern = z.object({
  source: z.array(z.string()),
  'detail-type': z.array(z.string()).optional(),
  detail: z.record(z.string(), z.unknown()).optional(),
});

export const OwnProviders = z.object({
  /** The JSON Schema of a pattern in each. */
  grantFields: z.record(z.string(), z.record(z.string(), z.unknown())),
  eventPatterns: z.record(z.string(), EventPattern),
});
export type OwnProviders = z.infer<typeof OwnProviders>;

export function ownProvidersOf(app: App): OwnProviders {
  const own = providersOf(app).filter((each) => !bundled.includes(each));
  const fields = own.flatMap(({ grant }) => Object.entries(grant.fields ?? {}));
  const patterns = own.flatMap(({ name, events }) =>
    Object.entries(events?.patterns ?? {}).map(
      ([rule, pattern]) => [name + rule, pattern] as const,
    ),
  );
  return {
    grantFields: Object.fromEntries(fields.map(([name, schema]) => [name, z.toJSONSchema(schema)])),
    eventPatterns: Object.fromEntries(patterns),
  };
}
