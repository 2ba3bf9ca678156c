import * as z from 'zod';
import type { Provider } from '../../../providers/define-provider.ts';
import { providers } from '../../../providers/index.ts';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { exactlyOne, NamespaceName, rules } from '../../../shared/util/schemas.ts';
import { apiVersion, LabelSelector } from './fields.ts';

const noEffect = "Ignored: retries and checks follow Outrigger's own rules.";

export function providerField(
  all: readonly Provider[],
): z.ZodType<Record<string, unknown>, Record<string, unknown>> {
  return z
    .object(Object.fromEntries(all.map(({ name, schema }) => [name, schema.optional()])))
    .meta(rules(exactlyOne(...all.map(({ name }) => name))))
    .describe('Where the values are kept.');
}
export const ProviderField = providerField(providers);

const Spec = z.object({
  provider: ProviderField,
  retrySettings: z.looseObject({}).optional().describe(noEffect),
  refreshInterval: z.union([z.int(), z.string()]).optional().describe(noEffect),
});

const Condition = z.object({
  namespaces: z.array(NamespaceName).optional().describe('Namespaces, by name.'),
  namespaceSelector: LabelSelector.optional().describe('Namespaces, by their labels.'),
  namespaceRegexes: z
    .array(z.string().max(1024))
    .max(100)
    .optional()
    .describe('Namespaces, by a regular expression that matches any part of the name.'),
});
export type Condition = z.infer<typeof Condition>;

const common = {
  apiVersion,
  status: z.object({ store: z.string().describe('The store that was reached.') }),
  columns: [{ name: 'Store', type: 'string', jsonPath: '.status.store' }],
} as const;
const specDescription = 'The store, and how to reach it.';

export const ExternalBackend = defineKind({
  ...common,
  spec: Spec.describe(specDescription),
  kind: 'ExternalBackend',
  plural: 'externalbackends',
  shortNames: ['xb'],
  description:
    'A store of values, for the ExternalSecrets and ExternalConfigMaps of one namespace.',
});

export const ClusterExternalBackend = defineKind({
  ...common,
  spec: Spec.extend({
    conditions: z
      .array(Condition)
      .max(100)
      .optional()
      .describe(
        'The namespaces that may use it: those that match any field of any condition. Default: all.',
      ),
  }).describe(specDescription),
  kind: 'ClusterExternalBackend',
  plural: 'clusterexternalbackends',
  shortNames: ['cxb'],
  namespaced: false,
  description: 'A store of values, for many namespaces. Each reads only what it is granted.',
});

export type BackendKind = typeof ExternalBackend | typeof ClusterExternalBackend;
export type BackendObject = ObjectOf<BackendKind>;
