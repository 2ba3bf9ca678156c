import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { apiVersion } from './fields.ts';

export const CredentialStatus = z.object({
  generator: z.string().describe('The kind and the name of the generator.'),
  id: z.string().describe("The credential's id."),
  expiresAt: z.string().meta({ format: 'date-time', description: 'When it expires.' }).optional(),
});
export type CredentialStatus = z.infer<typeof CredentialStatus>;

const IssueRequest = z.object({
  generator: z.string().describe('The kind and the name that the entry gives.'),
  kind: z.string().describe('The kind of generator.'),
  spec: z.looseObject({}).describe("The generator's spec."),
});
export type IssueRequest = z.infer<typeof IssueRequest>;

export const GeneratorState = defineKind({
  apiVersion,
  kind: 'GeneratorState',
  plural: 'generatorstates',
  description:
    'Renews, replaces and revokes the credentials of the object that owns it. Outrigger makes it.',
  columns: [{ name: 'Expires', type: 'string', jsonPath: '.status.expiresAt' }],
  spec: z
    .object({
      requests: z.array(IssueRequest).describe('The generators that must supply a credential.'),
      inUse: z.array(z.string()).describe('The ids of the credentials that the target holds.'),
      forceSyncs: z
        .array(z.string())
        .describe('Digests of force-sync annotations. A new one replaces the credentials.'),
      refreshSeconds: z
        .number()
        .optional()
        .describe('How often to replace a credential that never expires.'),
    })
    .describe('What its owner asks for.'),
  status: z.object({
    expiresAt: z.string().meta({ format: 'date-time', description: 'The first expiry in use.' }),
    leases: z.int().describe('How many leases have not been revoked.'),
  }),
});
export type GeneratorState = ObjectOf<typeof GeneratorState>;
