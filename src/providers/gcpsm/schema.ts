import * as z from 'zod';
import { choice, exactlyOne, optionalText, rules } from '../../shared/util/schemas.ts';
import { Region } from '../aws/schema.ts';
import { fromSecret, Reference, SecretKeyRef, ServiceAccountRef, Url } from '../fields.ts';

export const Project = z
  .string()
  .max(128)
  .regex(/^[a-z0-9][a-z0-9.:-]*$/, "must be a project's id or number");

const WorkloadIdentity = z.object({
  serviceAccountRef: ServiceAccountRef.describe(
    'The ServiceAccount to log in as. With the annotation iam.gke.io/gcp-service-account, it acts as that account.',
  ),
  clusterProjectID: Project.optional().describe(
    "The cluster's project. The default is what its tokens say.",
  ),
  clusterLocation: optionalText(63, "The cluster's location. The default is what its tokens say."),
  clusterName: optionalText(63, "The cluster's name. The default is what its tokens say."),
});
export type WorkloadIdentity = z.infer<typeof WorkloadIdentity>;

const Federation = z
  .object({
    audience: optionalText(
      512,
      "The pool's provider: //iam.googleapis.com/projects/…. It needs a grant.",
    ),
    serviceAccountRef: ServiceAccountRef.optional().describe('The ServiceAccount to log in as.'),
    credConfig: SecretKeyRef.optional().describe('A credential configuration, from a ConfigMap.'),
    externalTokenEndpoint: optionalText(
      512,
      'The URL from which credConfig takes its token. It needs a grant.',
    ),
    awsSecurityCredentials: z
      .object({
        region: Region.describe('Where the call to STS is signed for.'),
        awsCredentialsSecretRef: Reference.describe(
          'A Secret with aws_access_key_id, aws_secret_access_key and perhaps aws_session_token.',
        ),
      })
      .optional()
      .describe('AWS keys to log in with.'),
    gcpServiceAccountEmail: optionalText(256, 'A service account to act as.'),
  })
  .meta(
    rules({
      ...exactlyOne('serviceAccountRef', 'credConfig', 'awsSecurityCredentials'),
      'needs audience': 'has(self.audience) || has(self.credConfig)',
    }),
  );
export type Federation = z.infer<typeof Federation>;

export const GcpSpec = z.object({
  projectID: Project.optional().describe(
    "The secrets' project. The default is the key's, or clusterProjectID.",
  ),
  location: z
    .string()
    .max(63)
    .regex(/^[a-z0-9-]+$/, 'must be a location, such as europe-west3')
    .optional()
    .describe('For regional secrets.'),
  endpoint: Url.optional().describe(
    'In place of the public endpoint: a private or a sovereign one.',
  ),
  secretVersionSelectionPolicy: choice(
    ['LatestOrFail', 'LatestOrFetch'],
    'If the newest version is disabled or destroyed, LatestOrFetch takes the newest that is enabled.',
  ),
  auth: z
    .object({
      secretRef: z
        .object({ secretAccessKeySecretRef: fromSecret('The key, in JSON') })
        .optional()
        .describe("A service account's key. It wins over the others."),
      workloadIdentity: WorkloadIdentity.optional().describe(
        'Workload Identity, for a cluster of GKE.',
      ),
      workloadIdentityFederation: Federation.optional().describe(
        'Workload Identity Federation, for any cluster.',
      ),
    })
    .optional()
    .describe('How to log in. Outrigger never logs in as itself.'),
});
export type GcpSpec = z.infer<typeof GcpSpec>;
