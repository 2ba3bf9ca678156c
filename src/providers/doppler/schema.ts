import * as z from 'zod';
import { exactlyOne, optionalText, rules } from '../../shared/util/schemas.ts';
import { keyRefWith, ServiceAccountRef, tokenLifetime } from '../fields.ts';

export const DopplerSpec = z.object({
  project: optionalText(256, 'The project. A service token needs none.'),
  config: optionalText(256, 'The config. A service token needs none.'),
  nameTransformer: z
    .enum(['upper-camel', 'camel', 'lower-snake', 'tf-var', 'dotnet-env', 'lower-kebab'])
    .optional()
    .describe('How a find spells the names.'),
  format: z
    .enum(['json', 'dotnet-json', 'env', 'yaml', 'docker'])
    .optional()
    .describe(
      'Makes a find give one key, DOPPLER_SECRETS_FILE, with all the secrets in this format.',
    ),
  auth: z
    .object({
      secretRef: z
        .object({ dopplerToken: keyRefWith('dopplerToken').describe('The token, from a Secret.') })
        .optional()
        .describe('A token of Doppler.'),
      oidcConfig: z
        .object({
          identity: z
            .string()
            .max(256)
            .describe("The id of a service account's identity in Doppler."),
          serviceAccountRef: ServiceAccountRef.describe('The ServiceAccount to log in as.'),
          expirationSeconds: tokenLifetime,
        })
        .optional()
        .describe("A ServiceAccount's token."),
    })
    .meta(rules(exactlyOne('secretRef', 'oidcConfig')))
    .describe('How to log in.'),
});
export type DopplerSpec = z.infer<typeof DopplerSpec>;

export const dopplerApi = 'https://api.doppler.com';

/** The variable is the one that Doppler's own command line reads. */
export const apiUrl = (): string => process.env.DOPPLER_API_HOST ?? dopplerApi;
