import { generatingHandler, type AnyController } from '../../shared/index.ts';
import { ClusterRole } from '../../shared/kinds.ts';
import { clusterNames } from './clusters.ts';
import { bindable, hasOwnRole, lineageOf } from './inheritance.ts';
import { Cluster } from './kinds/places.ts';
import { GlobalRole, RoleTemplate } from './kinds/roles.ts';
import { guarded, policyKinds, requirePolicies } from './policies.ts';
import { reportOf } from './present.ts';
import { clusterRoleOf, roleName } from './rbac.ts';

export const roleTemplateController = (): AnyController =>
  generatingHandler({
    ...guarded,
    name: 'access-role-template',
    kind: RoleTemplate,
    reads: [RoleTemplate, Cluster, ...policyKinds],
    owns: [ClusterRole],
    async handle(template, ctx) {
      await requirePolicies(ctx);
      const { templates, faults } = await lineageOf(template, ctx);
      const role = clusterRoleOf(
        template,
        templates.flatMap(({ spec }) => spec.rules),
      );
      const clusters = hasOwnRole(template) ? await clusterNames(ctx) : [];
      const name = hasOwnRole(template) ? roleName(template) : template.metadata.name;
      return {
        children: [],
        remote: clusters.map((cluster) => ({ cluster, children: [role] })),
        ...reportOf(faults, {
          reason: 'Provisioned',
          message: `It is the ClusterRole ${name} in each cluster.`,
        }),
      };
    },
  });

export const globalRoleController = (): AnyController =>
  generatingHandler({
    ...guarded,
    name: 'access-global-role',
    kind: GlobalRole,
    reads: [RoleTemplate, ...policyKinds],
    owns: [ClusterRole],
    async handle(role, ctx) {
      await requirePolicies(ctx);
      const { faults } = await bindable(role.spec.inheritedClusterRoles, 'cluster', ctx);
      return {
        children: [],
        remote: [{ cluster: ctx.cluster.name, children: [clusterRoleOf(role, role.spec.rules)] }],
        ...reportOf(faults, {
          reason: 'Provisioned',
          message: `It is the ClusterRole ${roleName(role)} in the hub.`,
        }),
      };
    },
  });
