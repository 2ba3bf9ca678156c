// The fields that the specs of several providers have.
import * as z from 'zod';
import { DataKey, NamespaceName, ObjectName, optionalText, Texts } from '../shared/util/schemas.ts';

export const Reference = z.object({
  name: ObjectName.describe("The object's name."),
  namespace: NamespaceName.optional().describe(
    "Its namespace. The default is the reader's. Only a ClusterExternalBackend may name another.",
  ),
});
export type Reference = z.infer<typeof Reference>;

/** A credential in a Secret, for `ctx.secret`. */
export const SecretKeyRef = Reference.extend({
  key: DataKey.describe('The key that holds the value.'),
});
export type SecretKeyRef = z.infer<typeof SecretKeyRef>;

export const keyRefWith = (
  key: string,
): z.ZodType<SecretKeyRef, Reference & Partial<SecretKeyRef>> =>
  Reference.extend({ key: DataKey.default(key).describe('The key that holds the value.') });

export const ServiceAccountRef = Reference.extend({
  audiences: z.array(z.string().max(512)).max(16).optional().describe("The token's audiences."),
});

export const prefix = optionalText(512, 'Put before each key, but not before the path of a find.');
export const tokenSecretRef = keyRefWith('token').optional().describe('A token, from a Secret.');
export const checkAndSet = z
  .looseObject({})
  .optional()
  .describe('Ignored: a push always sends check-and-set.');

export const Url = z
  .string()
  .max(256)
  .regex(/^https?:\/\/[^@?# ]+$/, 'must be an http or https URL with no user and no query');

export const fromSecret = (what: string): typeof SecretKeyRef =>
  SecretKeyRef.describe(`${what}, from a Secret.`);

export const tokenLifetime = z.int().optional().describe('Ignored: the token lasts ten minutes.');

export const trustFields = {
  caBundle: z
    .string()
    .optional()
    .meta({ format: 'byte', description: 'The certificates to trust: PEM, in base64.' }),
  caProvider: SecretKeyRef.extend({
    type: z.enum(['Secret', 'ConfigMap']).describe("The object's kind."),
  })
    .optional()
    .describe('An object with certificates to trust, in PEM.'),
};

/** How to reach an HTTP server, for `ctx.server`. */
export const ServerSpec = z.object({
  server: Url.describe("The server's URL. Its origin needs a grant."),
  ...trustFields,
  tls: z
    .object({
      certSecretRef: keyRefWith('tls.crt').describe('The certificate, in PEM.'),
      keySecretRef: keyRefWith('tls.key').describe('Its private key, in PEM.'),
    })
    .optional()
    .describe('A client certificate, for a server that asks for one.'),
  headers: Texts.optional().describe('Headers to send with each call.'),
});
export type ServerSpec = z.infer<typeof ServerSpec>;
