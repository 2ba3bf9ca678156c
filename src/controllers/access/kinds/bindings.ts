// Who may do what, and where.
import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { NamespaceName, ObjectName, rules } from '../../../shared/util/schemas.ts';
import { apiVersion, GroupPrincipal, notSystem, Time, UserPrincipal } from './fields.ts';

const common = {
  userName: ObjectName.optional().describe('The User whose principals are bound.'),
  userPrincipalName: UserPrincipal.optional().describe(
    'One principal. Beside userName, it has no effect.',
  ),
  groupPrincipalName: GroupPrincipal.optional().describe("A provider's group."),
  expiresAt: Time.optional().describe('When the access ends by itself.'),
};

const ofTemplate = {
  ...common,
  groupName: z
    .string()
    .min(1)
    .max(253)
    .optional()
    .meta({ ...notSystem(), description: 'A group, as the API servers name it.' }),
  roleTemplateName: ObjectName.describe('The RoleTemplate.'),
};

/** Were a subject or a role to change, status could no longer tell who still has what in a cluster that is down. */
function checks(fixed: string[], otherSubjects: string[]): z.GlobalMeta {
  const present = [
    'has(self.userName) || has(self.userPrincipalName)',
    ...otherSubjects.map((field) => `has(self.${field})`),
  ];
  const same = ['userName', 'userPrincipalName', ...otherSubjects, ...fixed].map(
    (field) =>
      `(has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field}))`,
  );
  return rules({
    [`needs exactly one of: userName or userPrincipalName, ${otherSubjects.join(', ')}`]: `[${present.join(', ')}].exists_one(x, x)`,
    'only expiresAt can be changed: make another binding, and delete this one': same.join(' && '),
  });
}

const status = z.object({
  subjects: z
    .array(
      z.object({
        kind: z.string().describe('User, Group or ServiceAccount.'),
        namespace: z.string().optional().describe("A ServiceAccount's namespace."),
        name: z.string().describe('As the API servers know it.'),
      }),
    )
    .describe('Whom it binds at present.'),
  claimedPrincipal: z
    .string()
    .describe(
      'The userPrincipalName, once a User has had it. From then on it holds only while one does.',
    ),
});

const columns = (role: string): { name: string; type: 'string'; jsonPath: string }[] => [
  { name: 'Role', type: 'string', jsonPath: `.spec.${role}` },
  { name: 'Subject', type: 'string', jsonPath: '.status.subjects[0].name' },
  { name: 'Expires', type: 'string', jsonPath: '.spec.expiresAt' },
];

export const ClusterRoleTemplateBinding = defineKind({
  apiVersion,
  kind: 'ClusterRoleTemplateBinding',
  plural: 'clusterroletemplatebindings',
  shortNames: ['crtb'],
  description: 'Gives a RoleTemplate in the whole of one cluster.',
  columns: columns('roleTemplateName'),
  spec: z
    .object({
      ...ofTemplate,
      clusterName: NamespaceName.describe("The cluster, which is also this object's namespace."),
    })
    .meta(checks(['roleTemplateName', 'clusterName'], ['groupPrincipalName', 'groupName'])),
  status,
});
export type ClusterRoleTemplateBinding = ObjectOf<typeof ClusterRoleTemplateBinding>;

const pair = (form: string): z.ZodString =>
  z
    .string()
    .max(317)
    .meta(
      rules({
        [`must be ${form}`]: "self.matches('^[a-z0-9-]{1,63}:[a-z0-9]([a-z0-9.-]*[a-z0-9])?$')",
      }),
    );

export const ProjectRoleTemplateBinding = defineKind({
  apiVersion,
  kind: 'ProjectRoleTemplateBinding',
  plural: 'projectroletemplatebindings',
  shortNames: ['prtb'],
  description: 'Gives a RoleTemplate in each namespace of one Project.',
  columns: [
    { name: 'Project', type: 'string', jsonPath: '.spec.projectName' },
    ...columns('roleTemplateName'),
  ],
  spec: z
    .object({
      ...ofTemplate,
      projectName: pair('CLUSTER:PROJECT').describe('The Project, as CLUSTER:PROJECT.'),
      serviceAccount: pair('NAMESPACE:NAME')
        .optional()
        .describe('A ServiceAccount of that cluster, as NAMESPACE:NAME.'),
    })
    .meta(
      checks(
        ['roleTemplateName', 'projectName'],
        ['groupPrincipalName', 'groupName', 'serviceAccount'],
      ),
    ),
  status,
});
export type ProjectRoleTemplateBinding = ObjectOf<typeof ProjectRoleTemplateBinding>;

export const GlobalRoleBinding = defineKind({
  apiVersion,
  kind: 'GlobalRoleBinding',
  plural: 'globalrolebindings',
  shortNames: ['grb'],
  namespaced: false,
  description: "Gives a GlobalRole's rules in the hub, and its templates in every other cluster.",
  columns: columns('globalRoleName'),
  spec: z
    .object({ ...common, globalRoleName: ObjectName.describe('The GlobalRole.') })
    .meta(checks(['globalRoleName'], ['groupPrincipalName'])),
  status,
});
export type GlobalRoleBinding = ObjectOf<typeof GlobalRoleBinding>;

export const bindingKinds = [
  GlobalRoleBinding,
  ClusterRoleTemplateBinding,
  ProjectRoleTemplateBinding,
] as const;

/** What the three have in common, and what only some have. */
export type Binding = ObjectOf<(typeof bindingKinds)[number]> & {
  spec: { groupName?: string; serviceAccount?: string; projectName?: string };
};

export function roleOf({ spec }: Binding): string {
  return 'globalRoleName' in spec ? spec.globalRoleName : spec.roleTemplateName;
}

export const projectOf = ({ spec }: Binding): string | undefined => spec.projectName?.split(':')[1];

type Placements = NonNullable<NonNullable<Binding['status']>['remote']>[string];

/** The clusters in which it holds, or may. */
export function placementsOf({ status }: Binding): Placements {
  return Object.values(status?.remote ?? {})
    .flat()
    .filter(({ inventory }) => inventory.length > 0);
}

/** One that cannot be read counts as past. */
export function endOf({ spec: { expiresAt } }: Binding): number {
  return expiresAt === undefined ? Infinity : Date.parse(expiresAt) || 0;
}
