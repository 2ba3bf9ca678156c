import * as z from 'zod';
import { choice, exactlyOne, flag, optionalText, rules } from '../../shared/util/schemas.ts';
import {
  keyRefWith,
  SecretKeyRef,
  ServerSpec,
  ServiceAccountRef,
  tokenSecretRef,
  writeSettings,
} from '../fields.ts';

const mountAt = (path: string): z.ZodDefault<z.ZodString> =>
  z.string().max(256).default(path).describe('Where the method is mounted, below auth/.');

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
  })
  .meta(rules(exactlyOne('tokenSecretRef', 'appRole', 'kubernetes')));
export type VaultAuth = z.infer<typeof VaultAuth>;

export const VaultSpec = ServerSpec.extend({
  path: optionalText(
    256,
    "Where the KV engine is mounted. The default is each key's first segment.",
  ),
  version: choice(['v2', 'v1'], "The KV engine's version."),
  namespace: optionalText(256, 'The Vault namespace.'),
  auth: VaultAuth.optional().describe('How to log in.'),
  readYourWrites: flag('Has a replica answer only once it knows of the login.'),
  forwardInconsistent: flag('Has a replica that is behind pass the call on to the active node.'),
  checkAndSet: writeSettings,
});
export type VaultSpec = z.infer<typeof VaultSpec>;
