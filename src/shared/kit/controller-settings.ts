import * as z from 'zod';
import { TerminalError } from './errors.ts';

/** They share a registry entry with the grants and the holds. */
const mostBytes = 8000;

export const settingName = /^[A-Za-z][\w.-]{0,62}$/;
const nameRule = 'A name begins with a letter, and has up to 63 letters, digits and _.-';

/** What a host tells the controllers of one cluster. Each value is text, so every host gives the same. */
export const ControllerSettings = z
  .record(z.string().regex(settingName), z.string('A setting is text. Put quotes around it'), {
    error: ({ code }) => (code === 'invalid_key' ? nameRule : undefined),
  })
  .refine((all) => JSON.stringify(all).length <= mostBytes, `Give up to ${mostBytes} characters`)
  // A table keeps no order of fields, and another digest of the settings would resync the cluster.
  .overwrite((all) => Object.fromEntries(Object.entries(all).sort(([a], [b]) => (a < b ? -1 : 1))));
export type ControllerSettings = z.infer<typeof ControllerSettings>;

export function settingsAs<T>(schema: z.ZodType<T>, given: ControllerSettings = {}): T {
  const { data, error } = schema.safeParse({ ...given });
  if (!error) return data;
  const faults = error.issues.map(({ path: [name], message }) => {
    if (typeof name !== 'string') return message;
    return Object.hasOwn(given, name) ? `${name}: ${message}` : `${name} is not set`;
  });
  // A misspelt name shows only here, as a schema passes over the names that it does not know.
  const names = Object.keys(given).join(', ') || 'none';
  throw new TerminalError(
    'InvalidSettings',
    `The cluster's settings do not fit: ${faults.join('; ')}. It has ${names}. Change its \`settings\` where Outrigger is deployed.`,
  );
}
