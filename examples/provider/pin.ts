import { randomInt } from 'node:crypto';
import { defineGenerator } from 'outrigger/controllers';
import * as z from 'zod';

export const pin = defineGenerator({
  kind: 'Pin',
  plural: 'pins',
  description: 'Makes a number, under the key pin.',
  schema: z.object({ digits: z.int().min(4).max(12).default(6) }).prefault({}),
  grant: null,
  keys: () => ['pin'],
  generate: ({ digits }) => ({ pin: String(randomInt(10 ** digits)).padStart(digits, '0') }),
});
