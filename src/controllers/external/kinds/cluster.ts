import * as z from 'zod';
import { defineKind } from '../../../shared/index.ts';
import { NamespaceName, ObjectName, Texts } from '../../../shared/util/schemas.ts';
import { apiVersion, Duration, LabelSelector } from './fields.ts';
import { ConfigMapSpec, SecretSpec } from './sync.ts';

export const Placement = z.object({
  namespaceSelectors: z
    .array(LabelSelector)
    .max(100)
    .optional()
    .describe('The namespaces to serve: those that any selector matches. {} matches all.'),
  namespaceSelector: LabelSelector.optional().describe('One more selector.'),
  namespaces: z.array(NamespaceName).optional().describe('More namespaces, by name.'),
  refreshTime: Duration.optional().describe('Ignored: a new namespace is served at once.'),
});
export type Placement = z.infer<typeof Placement>;

const Name = ObjectName.optional().describe("Their name. The default is this object's.");
export const Metadata = z
  .object({
    labels: Texts.optional().describe('Their labels.'),
    annotations: Texts.optional().describe('Their annotations.'),
  })
  .optional()
  .describe('Their metadata.');
export type Metadata = z.infer<typeof Metadata>;

const Status = z.object({
  provisionedNamespaces: z.array(z.string()).describe('The namespaces that have the object.'),
  failedNamespaces: z
    .array(
      z.object({
        namespace: z.string().describe("The namespace's name."),
        reason: z.string().describe('Why it lacks the object.'),
      }),
    )
    .describe('The namespaces that lack the object.'),
  leavingNamespaces: z
    .array(z.string())
    .describe('The namespaces whose object is not deleted yet, because of the cap on deletions.'),
  deletionTicket: z.int().describe("Set while deletions wait at the cluster's cap."),
});
export const Provisioning = Status.partial();
export type Provisioning = z.infer<typeof Provisioning>;

const common = { apiVersion, namespaced: false } as const;
const specDescription = 'What to put in which namespaces.';
const nameInUse = z.string().describe('The name of the object in each namespace.');

export const ClusterExternalSecret = defineKind({
  ...common,
  kind: 'ClusterExternalSecret',
  plural: 'clusterexternalsecrets',
  shortNames: ['cxs'],
  description: 'Keeps an ExternalSecret in each of many namespaces.',
  spec: Placement.extend({
    externalSecretSpec: SecretSpec.describe('The spec of the ExternalSecrets.'),
    externalSecretName: Name,
    externalSecretMetadata: Metadata,
  }).describe(specDescription),
  status: Status.extend({ externalSecretName: nameInUse }),
  columns: [
    { name: 'Backend', type: 'string', jsonPath: '.spec.externalSecretSpec.backendRef.name' },
  ],
});

export const ClusterExternalConfigMap = defineKind({
  ...common,
  kind: 'ClusterExternalConfigMap',
  plural: 'clusterexternalconfigmaps',
  shortNames: ['cxcm'],
  description: 'Keeps an ExternalConfigMap in each of many namespaces.',
  spec: Placement.extend({
    externalConfigMapSpec: ConfigMapSpec.describe('The spec of the ExternalConfigMaps.'),
    externalConfigMapName: Name,
    externalConfigMapMetadata: Metadata,
  }).describe(specDescription),
  status: Status.extend({ externalConfigMapName: nameInUse }),
  columns: [
    { name: 'Backend', type: 'string', jsonPath: '.spec.externalConfigMapSpec.backendRef.name' },
  ],
});
