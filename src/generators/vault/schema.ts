import * as z from 'zod';
import { VaultSpec } from '../../providers/vault/schema.ts';
import { choice, flag, optionalText } from '../../shared/util/schemas.ts';

const noEffect = 'Accepted, and without effect.';

export const DynamicSecretSpec = z.object({
  provider: VaultSpec.describe('How to reach Vault. Its path and version have no effect here.'),
  path: z.string().min(1).max(512).describe('What follows /v1/, such as database/creds/app.'),
  method: optionalText(16, 'GET by default. Any but GET, LIST and DELETE writes.'),
  parameters: z.looseObject({}).optional().describe('The body of a write.'),
  getParameters: z
    .record(z.string(), z.array(z.string()))
    .optional()
    .describe('The query of a GET.'),
  resultType: choice(['Data', 'Auth', 'Raw'], 'Which part of the answer gives the keys.'),
  allowEmptyResponse: flag('Accepts an empty answer, which gives no keys.'),
  retrySettings: z.looseObject({}).optional().describe(noEffect),
  controller: optionalText(256, noEffect),
});
export type DynamicSecretSpec = z.infer<typeof DynamicSecretSpec>;
