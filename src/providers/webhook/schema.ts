import * as z from 'zod';
import { optionalText, Texts } from '../../shared/util/schemas.ts';
import { invalidBackend } from '../faults.ts';
import { Reference, trustFields } from '../fields.ts';

export const WebhookSpec = z.object({
  url: z
    .string()
    .max(2048)
    .describe('A template. Its origin must be written out, and needs a grant.'),
  method: z
    .string()
    .max(16)
    .regex(/^[A-Za-z]+$/, 'must be a method, such as GET')
    .optional()
    .describe('The default is GET.'),
  headers: Texts.optional().describe('Templates, by the name of the header.'),
  body: optionalText(16_384, 'A template.'),
  result: z
    .object({
      jsonPath: optionalText(512, 'A template for a JSONPath. The default is the whole answer.'),
    })
    .optional()
    .describe('Where the value is in the answer.'),
  secrets: z
    .array(
      z.object({
        name: z.string().max(253).describe('What the templates call it.'),
        secretRef: Reference.extend({
          key: optionalText(253, 'Ignored: the templates get every key.'),
        }).describe('A Secret with the label external-secrets.io/type: webhook.'),
      }),
    )
    .max(16)
    .optional()
    .describe('Secrets for the templates.'),
  timeout: optionalText(32, 'Ignored: a call may take 4 s.'),
  ...trustFields,
});
export type WebhookSpec = z.infer<typeof WebhookSpec>;

/** No key and no Secret has a say in where a call goes. */
export function partsOf({ url }: WebhookSpec): { origin: string; target: string } {
  const [, address = '', rest = ''] = /^(https?:\/\/[^/?#@{\\]+)([/?].*)?$/s.exec(url.trim()) ?? [];
  const { origin } = URL.parse(address) ?? {};
  if (origin) return { origin, target: rest.replace(/^\/?/, '/') };
  throw invalidBackend(
    'The url must begin with a scheme, a host and a slash, with no template or user among them. Put credentials in a header.',
  );
}
