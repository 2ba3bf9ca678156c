// What may be done.
import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { ObjectName, rules } from '../../../shared/util/schemas.ts';
import { apiVersion, Rules, texts } from './fields.ts';

const TemplateNames = z.array(ObjectName).max(100).default([]);

export const RoleTemplate = defineKind({
  apiVersion,
  kind: 'RoleTemplate',
  plural: 'roletemplates',
  namespaced: false,
  description:
    'Rules that can be bound in a cluster or a project. Each cluster gets them as a ClusterRole.',
  columns: [{ name: 'Context', type: 'string', jsonPath: '.spec.context' }],
  spec: z
    .object({
      ...texts,
      context: z
        .enum(['cluster', 'project', ''])
        .optional()
        .describe('The only kind of binding that may use it. Default: both.'),
      rules: Rules.default([]).describe('As in a ClusterRole.'),
      roleTemplateNames: TemplateNames.describe('The templates whose rules it has too.'),
      external: z
        .boolean()
        .default(false)
        .describe(
          'It stands for the ClusterRole of its name that each cluster has already, such as view.',
        ),
    })
    .meta(
      rules({
        'an external template has no rules of its own': '!self.external || size(self.rules) == 0',
      }),
    ),
});
export type RoleTemplate = ObjectOf<typeof RoleTemplate>;

export const GlobalRole = defineKind({
  apiVersion,
  kind: 'GlobalRole',
  plural: 'globalroles',
  namespaced: false,
  description: 'Rules in the hub, and templates in every other cluster.',
  spec: z.object({
    ...texts,
    rules: Rules.default([]).describe('As in a ClusterRole. They hold in the hub alone.'),
    inheritedClusterRoles: TemplateNames.describe(
      'The RoleTemplates that hold in every cluster but the hub.',
    ),
  }),
});
export type GlobalRole = ObjectOf<typeof GlobalRole>;
