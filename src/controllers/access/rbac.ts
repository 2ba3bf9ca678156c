// The objects that the clusters get. Their names are stored there, so they may never change.
import { digest } from '../../shared/util/digest.ts';
import type { ClusterRole, ClusterRoleBinding, RoleBinding } from '../../shared/kinds.ts';
import type { Binding } from './kinds/bindings.ts';
import type { Rule } from './kinds/fields.ts';
import type { GlobalRole, RoleTemplate } from './kinds/roles.ts';

export const apiGroup = 'rbac.authorization.k8s.io';
const apiVersion = `${apiGroup}/v1`;

export interface Subject {
  kind: 'User' | 'Group' | 'ServiceAccount';
  namespace?: string;
  name: string;
}

/** A name has up to 253 characters, prefix and digest included. */
const longestPart = 200;

export function roleName({ kind, metadata: { name } }: RoleTemplate | GlobalRole): string {
  const fitting =
    name.length > longestPart ? `${name.slice(0, longestPart)}:${digest(name)}` : name;
  return `outrigger:${kind === 'GlobalRole' ? 'global' : 'template'}:${fitting}`;
}

export function clusterRoleOf(
  role: RoleTemplate | GlobalRole,
  rules: readonly Rule[],
): ClusterRole {
  const distinct = new Map(rules.map((rule) => [JSON.stringify(rule), rule]));
  return {
    apiVersion,
    kind: 'ClusterRole',
    metadata: { name: roleName(role) },
    rules: [...distinct.values()],
  };
}

/** The role is in the name, as one binding may give several. */
export function rbacBindingOf(
  binding: Binding,
  role: string,
  subjects: readonly Subject[],
): ClusterRoleBinding | RoleBinding {
  const { namespace, name } = binding.metadata;
  const suffix = digest(binding.kind, namespace, name, role).slice(0, 16);
  return {
    apiVersion,
    kind: binding.kind === 'ProjectRoleTemplateBinding' ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name: `outrigger:${name.slice(0, longestPart)}:${suffix}` },
    roleRef: { apiGroup, kind: 'ClusterRole', name: role },
    subjects: subjects.map((each) =>
      each.kind === 'ServiceAccount' ? each : { apiGroup, ...each },
    ),
  };
}
