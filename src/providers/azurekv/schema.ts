import * as z from 'zod';
import { choice, flag, optionalText } from '../../shared/util/schemas.ts';
import { fromSecret, ServiceAccountRef, Url } from '../fields.ts';

const noEffect = 'Accepted, and without effect.';

export const AzureSpec = z.object({
  vaultUrl: Url.describe('Such as https://shop.vault.azure.net. Its origin needs a grant.'),
  tenantId: optionalText(256, 'The tenant of the identity.'),
  authType: choice(
    ['ServicePrincipal', 'WorkloadIdentity', 'ManagedIdentity'],
    "How to log in. ManagedIdentity is forbidden, as it would be Outrigger's own.",
  ),
  authSecretRef: z
    .object({
      clientId: fromSecret("The application's id").optional(),
      tenantId: fromSecret('The tenant').optional(),
      clientSecret: fromSecret('The client secret').optional(),
      clientCertificate: fromSecret('A certificate and its RSA key, in PEM').optional(),
    })
    .optional()
    .describe("The application's credentials."),
  serviceAccountRef: ServiceAccountRef.optional().describe(
    'For WorkloadIdentity: the ServiceAccount to log in as. Its annotation azure.workload.identity/client-id names the identity.',
  ),
  environmentType: choice(
    ['PublicCloud', 'USGovernmentCloud', 'ChinaCloud', 'GermanCloud', 'AzureStackCloud'],
    'The cloud. AzureStackCloud needs customCloudConfig.',
  ),
  customCloudConfig: z
    .object({
      activeDirectoryEndpoint: Url.describe(
        "Where to log in. Unless it is one of Microsoft's clouds, it needs a grant.",
      ),
      keyVaultEndpoint: optionalText(256, noEffect),
      keyVaultDNSSuffix: optionalText(256, noEffect),
      resourceManagerEndpoint: optionalText(256, noEffect),
    })
    .optional()
    .describe('For a cloud that is not listed.'),
  identityId: optionalText(256, noEffect),
  useAzureSDK: flag(noEffect),
});
export type AzureSpec = z.infer<typeof AzureSpec>;
