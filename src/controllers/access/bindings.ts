import type { Clock } from '../../shared/util/system.ts';
import {
  generatingHandler,
  type AnyController,
  type Context,
  type Live,
  type Outcome,
  type Share,
} from '../../shared/index.ts';
import { ClusterRoleBinding, Namespace, RoleBinding } from '../../shared/kinds.ts';
import { clusterNames, placeFaults } from './clusters.ts';
import { bindable } from './inheritance.ts';
import {
  ClusterRoleTemplateBinding,
  endOf,
  GlobalRoleBinding,
  ProjectRoleTemplateBinding,
  type Binding,
} from './kinds/bindings.ts';
import { projectLabel } from './kinds/fields.ts';
import { Cluster, Project } from './kinds/places.ts';
import { GlobalRole, RoleTemplate } from './kinds/roles.ts';
import { guarded, policyKinds, requirePolicies } from './policies.ts';
import { notFound, present, reportOf, type Refusal } from './present.ts';
import { rbacBindingOf, roleName } from './rbac.ts';
import { subjectReads, subjectsOf } from './subjects.ts';
import { takenAmong, takenIndexes } from './taken.ts';

const reads = [
  ...subjectReads,
  ...policyKinds,
  ...takenIndexes,
  RoleTemplate,
  GlobalRole,
  Cluster,
  Project,
  Namespace,
] as const;
const owns = [ClusterRoleBinding, RoleBinding] as const;
type BindingContext = Context<(typeof reads)[number]>;

/** Which ClusterRoles a binding gives, and where. */
interface Reach {
  places: (Omit<Share<never>, 'children'> & { roles: string[] })[];
  faults: Refusal[];
}

const nowhere = (...faults: Refusal[]): Reach => ({ places: [], faults });

async function inCluster(
  binding: Live<ClusterRoleTemplateBinding>,
  ctx: BindingContext,
): Promise<Reach> {
  const misplaced = await placeFaults(binding, ctx);
  if (misplaced.length > 0) return nowhere(...misplaced);
  const { roles, faults } = await bindable([binding.spec.roleTemplateName], 'cluster', ctx);
  return { places: [{ cluster: binding.spec.clusterName, roles }], faults };
}

async function inProject(
  { spec }: ProjectRoleTemplateBinding,
  ctx: BindingContext,
): Promise<Reach> {
  const [cluster = '', name = ''] = spec.projectName.split(':');
  const project = await present(ctx, Project, name, cluster);
  const misplaced = project
    ? await placeFaults(project, ctx)
    : [notFound('Project', spec.projectName)];
  if (misplaced.length > 0) return nowhere(...misplaced);
  const { roles, faults } = await bindable([spec.roleTemplateName], 'project', ctx);
  return {
    places: [{ cluster, namespaces: { matchLabels: { [projectLabel]: name } }, roles }],
    faults,
  };
}

async function everywhere({ spec }: GlobalRoleBinding, ctx: BindingContext): Promise<Reach> {
  const role = await present(ctx, GlobalRole, spec.globalRoleName);
  if (!role) return nowhere(notFound('GlobalRole', spec.globalRoleName));
  const hub = ctx.cluster.name;
  const { roles, faults } = await bindable(role.spec.inheritedClusterRoles, 'cluster', ctx);
  const others = roles.length > 0 ? (await clusterNames(ctx)).filter((name) => name !== hub) : [];
  return {
    places: [
      { cluster: hub, roles: [roleName(role)] },
      ...others.map((cluster) => ({ cluster, roles })),
    ],
    faults,
  };
}

async function withoutTaken({ places, faults }: Reach, ctx: BindingContext): Promise<Reach> {
  const taken = await takenAmong(
    places.flatMap(({ roles }) => roles),
    ctx,
  );
  const conflicts: Refusal[] = [];
  const free = places.map(({ cluster, roles, ...place }) => {
    const theirs = roles.filter((role) => taken.get(role)?.includes(cluster));
    for (const role of theirs)
      conflicts.push({
        reason: 'Conflict',
        message: `The ClusterRole ${role} in ${cluster} is somebody else's.`,
      });
    return { ...place, cluster, roles: roles.filter((role) => !theirs.includes(role)) };
  });
  return { places: free, faults: [...faults, ...conflicts] };
}

type BindingOutcome = Outcome<typeof GlobalRoleBinding, (typeof owns)[number]>;

/** Whatever is missing withdraws a binding. To throw would leave it in place. */
async function bound(
  binding: Live<Binding>,
  ctx: BindingContext,
  now: number,
  reach: () => Promise<Reach>,
): Promise<BindingOutcome> {
  const none = { children: [], remote: [] };
  // Before any read, so that none can keep it from expiring.
  if (endOf(binding) <= now) {
    const status = { claimedPrincipal: binding.status?.claimedPrincipal };
    return {
      ...none,
      status,
      ready: { reason: 'Expired', message: `It expired at ${binding.spec.expiresAt ?? ''}.` },
    };
  }

  const [{ subjects, refusals, claimedPrincipal, admittedUntil }, { places, faults }] =
    await Promise.all([
      subjectsOf(binding, ctx, now),
      reach().then((found) => withoutTaken(found, ctx)),
    ]);
  const end = Math.min(endOf(binding), admittedUntil);
  const [expiresAt, after] = end < Infinity ? [end, (end - now) / 1000] : [];
  if (subjects.length === 0 || places.every(({ roles }) => roles.length === 0))
    return {
      ...none,
      status: { claimedPrincipal },
      after,
      ...reportOf([...refusals, ...faults], undefined),
    };

  await requirePolicies(ctx);
  return {
    children: [],
    remote: places.map(({ roles, ...place }) => ({
      ...place,
      expiresAt,
      children: roles.map((role) => rbacBindingOf(binding, role, subjects)),
    })),
    status: { subjects, claimedPrincipal },
    after,
    ...reportOf([...refusals, ...faults], {
      reason: 'Bound',
      message: `It binds ${subjects.map(({ name }) => name).join(', ')}.`,
    }),
  };
}

export function bindingControllers(clock: Clock): AnyController[] {
  const common = { ...guarded, reads, owns };
  return [
    generatingHandler({
      ...{ ...common, name: 'access-cluster-binding', kind: ClusterRoleTemplateBinding },
      handle: (binding, ctx) => bound(binding, ctx, clock.now(), () => inCluster(binding, ctx)),
    }),
    generatingHandler({
      ...{ ...common, name: 'access-project-binding', kind: ProjectRoleTemplateBinding },
      handle: (binding, ctx) => bound(binding, ctx, clock.now(), () => inProject(binding, ctx)),
    }),
    generatingHandler({
      ...{ ...common, name: 'access-global-binding', kind: GlobalRoleBinding },
      handle: (binding, ctx) => bound(binding, ctx, clock.now(), () => everywhere(binding, ctx)),
    }),
  ];
}
