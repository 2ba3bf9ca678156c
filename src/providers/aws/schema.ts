import * as z from 'zod';
import { choice, flag, optionalText, Texts } from '../../shared/util/schemas.ts';
import { prefix, SecretKeyRef, ServiceAccountRef } from '../fields.ts';

export const roleArnPattern = /^arn:[a-z-]+:iam::[0-9]{12}:role\/[a-zA-Z0-9_+=,.@/-]+$/;
export const RoleArn = z.string().max(2048).regex(roleArnPattern, 'must be the ARN of a role');

export const Region = z
  .string()
  .max(32)
  .regex(/^[a-z]+(-[a-z]+)+-[0-9]+$/, 'must be a region, such as us-east-1');

export const AwsAuth = z.object({
  secretRef: z
    .object({
      accessKeyIDSecretRef: SecretKeyRef.describe("The access key's id."),
      secretAccessKeySecretRef: SecretKeyRef.describe('The secret access key.'),
      sessionTokenSecretRef: SecretKeyRef.optional().describe('The session token.'),
    })
    .optional()
    .describe('Keys, from Secrets.'),
  jwt: z
    .object({
      serviceAccountRef: ServiceAccountRef.describe(
        'A ServiceAccount with the annotation eks.amazonaws.com/role-arn.',
      ),
    })
    .optional()
    .describe("A ServiceAccount's token, as with IRSA. It wins over secretRef."),
});
export type AwsAuth = z.infer<typeof AwsAuth>;

export const AwsSpec = z.object({
  service: z.enum(['SecretsManager', 'ParameterStore']).describe('The service to read from.'),
  region: Region.describe('The region to read from, such as us-east-1.'),
  replicaRegion: Region.optional().describe(
    "For SecretsManager: a region with replicas of the secrets, to read from while the backend's own is down.",
  ),
  prefix,
  auth: AwsAuth.optional().describe(
    "The backend's own credentials. The default is the cluster's reader role.",
  ),
  role: RoleArn.optional().describe('A role to assume. Without auth, it needs a grant.'),
  additionalRoles: z.array(RoleArn).max(8).optional().describe('Roles to assume first, in order.'),
  externalID: optionalText(1224, 'The external id with which to assume the role.'),
  sessionTags: z
    .array(
      z.object({
        key: z.string().max(128).describe("The tag's name."),
        value: z.string().max(256).describe("The tag's value."),
      }),
    )
    .max(50)
    .optional()
    .describe("Tags for the role's session."),
  transitiveTagKeys: z
    .array(z.string())
    .max(50)
    .optional()
    .describe('Tags that carry over to chained roles.'),
  sessionTagsPolicy: choice(
    ['None', 'Simple', 'Custom'],
    'Simple adds the tags esoNamespace, esoStoreName and esoStoreKind. Custom adds those and customSessionTags.',
  ),
  customSessionTags: Texts.optional().describe('More tags, for the policy Custom.'),
  secretsManager: z
    .looseObject({
      forceDeleteWithoutRecovery: flag('Deletes for good, at once.'),
      recoveryWindowInDays: z.int().optional().describe('From 7 to 30. The default is 30.'),
    })
    .optional()
    .describe('How a PushSecret deletes a secret.'),
});
export type AwsSpec = z.infer<typeof AwsSpec>;
