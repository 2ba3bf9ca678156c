import { Token } from 'aws-cdk-lib';
import * as z from 'zod';
import { Grant, grantPatterns } from '../../src/tools/build/infrastructure.ts';
import type { OwnProviders } from '../../src/tools/build/own-providers.ts';
import type { Place } from '../place.ts';

/** What only a deployment can tell is checked then, when the registry takes it. */
function orToken(schema: z.ZodType<string>): z.ZodType<string> {
  return z.string().superRefine((text, context) => {
    if (Token.isUnresolved(text)) return;
    for (const { message } of schema.safeParse(text).error?.issues ?? []) context.addIssue(message);
  });
}

export const KeyArn = orToken(
  z
    .string()
    .regex(
      /^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/,
      "Give a key's ARN. An IAM policy cannot name a key by its alias",
    ),
);

const listOf = (schema: z.ZodType<string>): z.ZodArray<z.ZodType<string>> =>
  z.array(orToken(schema));

const { shape } = Grant;
// In Lambda, a port of 127.0.0.1 hands out the function's invocations.
const Server = shape.servers
  .unwrap()
  .element.regex(/[^*]$/, 'A server has one port. Write it out in place of *');
const KeyPattern = shape.secretsManager.unwrap().element;

/** Any other field is a provider's. Only the built app tells which those are. */
export const AnyGrant = z
  .object({
    namespaces: listOf(shape.namespaces.element).min(1, 'Name a namespace, or "*" for all'),
    kmsKeys: z.array(KeyArn).default([]),
    accounts: listOf(shape.accounts.unwrap().element).min(1).optional(),
    regions: listOf(shape.regions.unwrap().element).min(1).optional(),
    roles: listOf(shape.roles.unwrap().element).default([]),
    servers: listOf(Server).default([]),
  })
  .catchall(z.array(z.string()).optional());
type AnyGrant = z.infer<typeof AnyGrant>;

/** With the fields of the bundled providers and of the app's own, and no others. */
export function grantSchema({ grantFields }: OwnProviders): z.ZodType<AnyGrant> {
  const patterns = [
    ...Object.entries(grantPatterns),
    ...Object.entries(grantFields).map(
      ([name, json]) => [name, z.fromJSONSchema(json).pipe(z.string())] as const,
    ),
  ];
  const fields = patterns.map(
    ([name, pattern]) => [name, listOf(KeyPattern.and(pattern)).optional()] as const,
  );
  const granting = [...patterns.map(([name]) => name), 'roles'];
  return z
    .strictObject({ ...AnyGrant.shape, ...Object.fromEntries(fields) })
    .superRefine((grant: AnyGrant, context) => {
      const hasAny = (...names: string[]): boolean => names.some((name) => grant[name]?.length);
      if (
        hasAny('kmsKeys') &&
        !hasAny('secretsManager', 'parameterStore', 'writeSecretsManager', 'writeParameterStore')
      )
        context.addIssue('Put kmsKeys in the grant of the keys that they encrypt');
      else if (!hasAny(...granting, 'servers'))
        context.addIssue(`It grants nothing. Add ${granting.join(', ')} or servers`);
    });
}

export function grantAt({ account, region }: Place, input: AnyGrant): Grant {
  const { accounts = [account], regions = [region] } = input;
  return { secretsManager: [], parameterStore: [], ...input, accounts, regions };
}

export function withoutKmsKeys(grant: Grant): Grant {
  const copy = { ...grant };
  delete copy.kmsKeys;
  return copy;
}
