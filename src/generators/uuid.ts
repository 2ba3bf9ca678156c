import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { defineGenerator } from './define-generator.ts';

export const uuid = defineGenerator({
  kind: 'UUID',
  plural: 'uuids',
  description:
    'Makes a random UUID, under the key uuid, for each entry whose generatorRef names it.',
  schema: z.object({}).prefault({}).describe('Nothing can be set.'),
  grant: null,
  keys: () => ['uuid'],
  generate: () => ({ uuid: randomUUID() }),
});
