import * as z from 'zod';
import { fromSecret, ServiceAccountRef } from '../../providers/fields.ts';
import { choice, exactlyOne, optionalText, rules } from '../../shared/util/schemas.ts';

export const AcrSpec = z.object({
  registry: z
    .string()
    .max(256)
    .regex(/^(https?:\/\/)?[A-Za-z0-9.-]+(:[0-9]+)?\/?$/, 'must be a host, such as shop.azurecr.io')
    .describe('Such as shop.azurecr.io. Its origin needs a grant.'),
  tenantId: optionalText(256, 'The tenant of the identity.'),
  scope: optionalText(2048, 'Limits the token, such as to repository:shop:pull.'),
  environmentType: choice(
    ['PublicCloud', 'USGovernmentCloud', 'ChinaCloud', 'GermanCloud'],
    'The cloud.',
  ),
  auth: z
    .object({
      servicePrincipal: z
        .object({
          secretRef: z
            .object({
              clientId: fromSecret("The application's id"),
              clientSecret: fromSecret('The client secret'),
            })
            .describe('Its credentials.'),
        })
        .optional()
        .describe('An application.'),
      workloadIdentity: z
        .object({
          serviceAccountRef: ServiceAccountRef.optional().describe(
            'The ServiceAccount to log in as.',
          ),
        })
        .optional()
        .describe('A ServiceAccount with the annotation azure.workload.identity/client-id.'),
      managedIdentity: z
        .looseObject({})
        .optional()
        .describe("Forbidden, as it would be Outrigger's own."),
    })
    .meta(rules(exactlyOne('servicePrincipal', 'workloadIdentity', 'managedIdentity')))
    .describe('How to log in.'),
});
export type AcrSpec = z.infer<typeof AcrSpec>;

export const registryUrl = ({ registry }: AcrSpec): string =>
  registry.includes('://') ? registry : `https://${registry}`;
