import { directoryOf, type Access } from '../../tools/fleet/access.ts';
import { InputError } from '../../tools/generate/errors.ts';
import { refText } from '../../shared/kube/objects.ts';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { note, type Options, type Report } from './report.ts';
import { age, listing } from './table.ts';

const tones = { Active: 'green', Pending: 'yellow', Removing: 'red' } as const;

const shortKinds: Record<string, string> = {
  GlobalRoleBinding: 'grb',
  ClusterRoleTemplateBinding: 'crtb',
  ProjectRoleTemplateBinding: 'prtb',
};

const whoOf = ({ user, subject }: Access): string => user ?? subject;

export async function list(fleet: Fleet, options: Options): Promise<Report> {
  const { user, cluster: clusters } = options;
  const { access: all, users } = await directoryOf(fleet);
  const ofUser = all.filter(
    (each) => user === undefined || [each.user, each.subject].includes(user),
  );
  // To a misspelt name, an empty list would say that somebody has no access.
  if (user !== undefined && ofUser.length + fleet.missing.length === 0 && !users.includes(user))
    throw new InputError(
      `There is no User ${user}, and no binding in force names that principal or group.`,
    );
  const access = ofUser
    .filter(({ cluster }) => clusters?.includes(cluster) ?? true)
    .sort((a, b) => whoOf(a).localeCompare(whoOf(b)) || a.cluster.localeCompare(b.cluster));
  if (access.length + fleet.missing.length === 0) note('No binding is in force.');
  const lines = listing(access, {
    WHO: (each) => whoOf(each) + (each.isDisabled ? ' (disabled)' : ''),
    CLUSTER: ({ cluster }) => cluster,
    PROJECT: ({ project }) => project,
    ROLE: ({ roles }) => roles.join(','),
    BINDING: ({ binding }) => `${shortKinds[binding.kind] ?? binding.kind}/${refText(binding)}`,
    GROUP: ({ user, group }) => user && group,
    STATE: ({ state }) => ({ text: state, tone: tones[state] }),
    EXPIRES: ({ expiresAt }) => expiresAt,
    LOGIN: ({ lastLogin }) => age(lastLogin),
  });
  return { json: { access }, lines };
}
