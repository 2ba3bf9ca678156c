import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../shared/index.ts';

const Aws = z.object({
  service: z.enum(['SecretsManager', 'ParameterStore']).describe('The service to read from.'),
  region: z
    .string()
    .max(32)
    .regex(/^[a-z]+(-[a-z]+)+-[0-9]+$/)
    .describe('The region to read from, such as us-east-1.'),
});

const common = {
  apiVersion: 'outrigger.dev/v1',
  spec: z
    .object({
      provider: z
        .object({ aws: Aws.describe("An AWS service, read through the cluster's reader role.") })
        .describe('Where the values are kept.'),
    })
    .describe('The store, and how to reach it.'),
  columns: [
    { name: 'Service', type: 'string', jsonPath: '.spec.provider.aws.service' },
    { name: 'Region', type: 'string', jsonPath: '.spec.provider.aws.region' },
  ],
} as const;

export const ExternalBackend = defineKind({
  ...common,
  kind: 'ExternalBackend',
  plural: 'externalbackends',
  shortNames: ['xb'],
  namespaced: true,
  description:
    'A store of values, for the ExternalSecrets and ExternalConfigMaps of one namespace.',
});

export const ClusterExternalBackend = defineKind({
  ...common,
  spec: common.spec
    .extend({
      // Left undeclared, it would be dropped, and the backend would serve more than was meant.
      conditions: z
        .array(z.object({}))
        .max(0)
        .optional()
        .describe('Not supported: must be empty. Grants say what a namespace may read.'),
    })
    .describe('The store, and how to reach it.'),
  kind: 'ClusterExternalBackend',
  plural: 'clusterexternalbackends',
  shortNames: ['cxb'],
  namespaced: false,
  description: 'A store of values, for every namespace. Each reads only what it is granted.',
});

export type BackendKind = typeof ExternalBackend | typeof ClusterExternalBackend;
export type BackendObject = ObjectOf<BackendKind>;
