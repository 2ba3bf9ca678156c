import * as z from 'zod';
import { exactlyOne, flag, optionalText, rules } from '../../shared/util/schemas.ts';
import { fromSecret, ServiceAccountRef, trustFields, Url } from '../fields.ts';

const Identity = z.object({ identityId: fromSecret("The identity's id") });
const ofTheHost = z
  .looseObject({})
  .optional()
  .describe("Forbidden, as it would use the identity of Outrigger's host.");

const Auth = z.object({
  universalAuthCredentials: z
    .object({
      clientId: fromSecret('The client id'),
      clientSecret: fromSecret('The client secret'),
    })
    .optional()
    .describe('Universal Auth.'),
  tokenAuthCredentials: z
    .object({ accessToken: fromSecret('The token') })
    .optional()
    .describe('Token Auth.'),
  jwtAuthCredentials: Identity.extend({ jwt: fromSecret('The JWT') })
    .optional()
    .describe('JWT Auth.'),
  ldapAuthCredentials: Identity.extend({
    ldapUsername: fromSecret("The user's name"),
    ldapPassword: fromSecret('The password'),
  })
    .optional()
    .describe('LDAP Auth.'),
  kubernetesAuthCredentials: Identity.extend({
    serviceAccountRef: ServiceAccountRef.optional().describe(
      'Whose token to log in with. Outrigger has none of its own to give.',
    ),
    serviceAccountTokenPath: z.looseObject({}).optional().describe('Ignored: no file is read.'),
  })
    .optional()
    .describe('Kubernetes Auth.'),
  awsAuthCredentials: ofTheHost,
  azureAuthCredentials: ofTheHost,
  gcpIdTokenAuthCredentials: ofTheHost,
  gcpIamAuthCredentials: ofTheHost,
});

export const InfisicalSpec = z.object({
  hostAPI: Url.default('https://app.infisical.com/api').describe(
    "The server's URL. Its origin needs a grant.",
  ),
  auth: Auth.meta(rules(exactlyOne(...Object.keys(Auth.shape)))).describe('How to log in.'),
  secretsScope: z
    .object({
      projectSlug: z.string().max(256).describe('The project.'),
      environmentSlug: z.string().max(256).describe('The environment.'),
      organizationSlug: optionalText(256, 'A sub-organization to log in to.'),
      secretsPath: z
        .string()
        .max(512)
        .default('/')
        .describe('The folder of a key that does not start with a slash, and of a find.'),
      recursive: flag('Makes a find search subfolders too.'),
      expandSecretReferences: z
        .boolean()
        .default(true)
        .describe('Whether to fill in what a value refers to.'),
    })
    .describe('Where the secrets are.'),
  ...trustFields,
});
export type InfisicalSpec = z.infer<typeof InfisicalSpec>;
