import { Token } from 'aws-cdk-lib';
import * as z from 'zod';
import {
  Grant,
  kubeconfigFolder,
  type DeployedGrant,
} from '../../src/tools/build/infrastructure.ts';
import type { Place } from '../place.ts';

/** What only a deployment can tell is checked then, when the registry takes it. */
function orToken(schema: z.ZodType<string>): z.ZodType<string> {
  return z.string().superRefine((text, context) => {
    if (Token.isUnresolved(text)) return;
    for (const { message } of schema.safeParse(text).error?.issues ?? []) context.addIssue(message);
  });
}

const withoutVariables = (pattern: string): string => pattern.replace(/\$\{\w+\}/g, 'x');
const { shape } = Grant;

// The registry would take these, but they could never match.
const SecretPattern = shape.secretsManager
  .unwrap()
  .element.refine(
    (pattern) => /^[\w/+=.@!*-]+$/.test(withoutVariables(pattern)),
    'Give a name, of letters, digits and /_+=.@!-. The rest of an ARN goes in accounts and regions',
  )
  .refine(
    (pattern) => !pattern.startsWith(kubeconfigFolder),
    `No grant can cover ${kubeconfigFolder}`,
  );
const ParameterPattern = shape.parameterStore
  .unwrap()
  .element.refine(
    (pattern) => /^[/*][\w/.*-]*$/.test(withoutVariables(pattern)),
    'Give a name that starts with a slash, of letters, digits and /_.-',
  );

export const KeyArn = orToken(
  z
    .string()
    .regex(
      /^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/,
      "Give a key's ARN. No policy can name an alias",
    ),
);

const listOf = (schema: z.ZodType<string>): z.ZodArray<z.ZodType<string>> =>
  z.array(orToken(schema));

export const GrantInput = z
  .strictObject({
    namespaces: listOf(shape.namespaces.element).min(1, 'Name a namespace, or "*" for all'),
    secretsManager: listOf(SecretPattern).default([]),
    parameterStore: listOf(ParameterPattern).default([]),
    kmsKeys: z.array(KeyArn).default([]),
    accounts: listOf(shape.accounts.unwrap().element).min(1).optional(),
    regions: listOf(shape.regions.unwrap().element).min(1).optional(),
    roles: listOf(shape.roles.unwrap().element).default([]),
    servers: listOf(shape.servers.unwrap().element).default([]),
  })
  .superRefine(({ secretsManager, parameterStore, kmsKeys, roles, servers }, context) => {
    if (secretsManager.length + parameterStore.length > 0) return;
    if (kmsKeys.length > 0)
      context.addIssue('Put kmsKeys in the grant of the keys that they encrypt');
    else if (roles.length + servers.length === 0) {
      context.addIssue('It grants nothing. Add secretsManager, parameterStore, roles or servers');
    }
  });

export function grantAt(
  { account, region }: Place,
  input: z.infer<typeof GrantInput>,
): DeployedGrant {
  return { ...input, accounts: input.accounts ?? [account], regions: input.regions ?? [region] };
}
