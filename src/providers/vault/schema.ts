import * as z from 'zod';
import { choice, exactlyOne, flag, optionalText, rules } from '../../shared/util/schemas.ts';
import { AwsAuth, Region, RoleArn } from '../aws/schema.ts';
import {
  fromSecret,
  keyRefWith,
  SecretKeyRef,
  ServerSpec,
  ServiceAccountRef,
  tokenLifetime,
  tokenSecretRef,
  checkAndSet,
} from '../fields.ts';

const mountAt = (path: string): z.ZodDefault<z.ZodString> =>
  z.string().max(256).default(path).describe('Where the method is mounted, below auth/.');

const ByPassword = z.object({
  username: z
    .string()
    .max(256)
    .regex(/^[^/]+$/, 'must have no slash')
    .describe("The user's name."),
  secretRef: fromSecret('The password'),
});

const VaultAuth = z
  .object({
    namespace: optionalText(256, 'The Vault namespace to log in to, if it is another.'),
    tokenSecretRef,
    appRole: z
      .object({
        path: mountAt('approle'),
        roleId: optionalText(256, "The role's id."),
        roleRef: SecretKeyRef.optional().describe("The role's id, from a Secret."),
        secretRef: SecretKeyRef.describe('The secret id.'),
      })
      .meta(rules({ 'needs roleId or roleRef': 'has(self.roleId) || has(self.roleRef)' }))
      .optional()
      .describe('The AppRole method.'),
    kubernetes: z
      .object({
        mountPath: mountAt('kubernetes'),
        role: z.string().max(256).describe('The role in Vault.'),
        serviceAccountRef: ServiceAccountRef.optional().describe('Whose token to log in with.'),
        secretRef: keyRefWith('token')
          .optional()
          .describe("A ServiceAccount's token, from a Secret."),
      })
      .meta(
        rules({
          'needs serviceAccountRef or secretRef: no pod of Outrigger makes the call':
            'has(self.serviceAccountRef) || has(self.secretRef)',
        }),
      )
      .optional()
      .describe('The Kubernetes method.'),
    jwt: z
      .object({
        path: mountAt('jwt'),
        role: optionalText(256, "The role in Vault. The default is the method's."),
        secretRef: fromSecret('The token').optional(),
        kubernetesServiceAccountToken: z
          .object({
            serviceAccountRef: ServiceAccountRef.describe('Whose token it is.'),
            audiences: ServiceAccountRef.shape.audiences.describe(
              'The default is vault. Any other needs a grant.',
            ),
            expirationSeconds: tokenLifetime,
          })
          .optional()
          .describe("A ServiceAccount's token."),
      })
      .meta(rules(exactlyOne('secretRef', 'kubernetesServiceAccountToken')))
      .optional()
      .describe('The JWT method.'),
    iam: AwsAuth.extend({
      path: mountAt('aws'),
      vaultRole: z.string().max(256).describe('The role in Vault.'),
      region: Region.optional().describe(
        'Where the call to STS is signed for. The default is us-east-1.',
      ),
      role: RoleArn.optional().describe(
        'An IAM role to assume. Without jwt or secretRef, it needs a grant.',
      ),
      externalID: optionalText(1224, 'The external id with which to assume the role.'),
      vaultAwsIamServerID: optionalText(256, 'For the header X-Vault-AWS-IAM-Server-ID.'),
    })
      .optional()
      .describe("The AWS method's login by IAM."),
    cert: z
      .object({
        path: mountAt('cert'),
        vaultRole: optionalText(256, 'The role in Vault. The default is any that fits.'),
        clientCert: keyRefWith('tls.crt').describe('The certificate, in PEM.'),
        secretRef: keyRefWith('tls.key').describe('Its private key, in PEM.'),
      })
      .optional()
      .describe('The TLS certificate method.'),
    userPass: ByPassword.extend({ path: mountAt('userpass') })
      .optional()
      .describe('The userpass method.'),
    ldap: ByPassword.extend({ path: mountAt('ldap') })
      .optional()
      .describe('The LDAP method.'),
  })
  .meta(
    rules(
      exactlyOne(
        'tokenSecretRef',
        'appRole',
        'kubernetes',
        'jwt',
        'iam',
        'cert',
        'userPass',
        'ldap',
      ),
    ),
  );
export type VaultAuth = z.infer<typeof VaultAuth>;

export const VaultSpec = ServerSpec.extend({
  path: optionalText(
    256,
    "Where the KV engine is mounted. The default is each key's first segment.",
  ),
  version: choice(['v2', 'v1'], "The KV engine's version."),
  namespace: optionalText(256, 'The Vault namespace.'),
  auth: VaultAuth.optional().describe('How to log in.'),
  readYourWrites: flag('Makes a replica answer only once it knows of the login.'),
  forwardInconsistent: flag('Makes a replica that is behind forward the call to the active node.'),
  checkAndSet,
});
export type VaultSpec = z.infer<typeof VaultSpec>;
