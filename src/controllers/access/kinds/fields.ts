// Schemas that several kinds share.
import * as z from 'zod';
import { rules } from '../../../shared/util/schemas.ts';

export const group = 'access.outrigger.dev';
export const apiVersion = `${group}/v1`;

/** On a namespace in any cluster: the Project that it belongs to. */
export const projectLabel = `${group}/project`;

/** On a namespace of the hub: the cluster for which `bind` in it counts. */
export const clusterLabel = `${group}/cluster`;

export const notSystem = (prefix = ''): z.GlobalMeta =>
  rules({ 'may not name a system: subject': `!self.startsWith('${prefix}system:')` });

function principal(sorts: string, examples: string): z.ZodString {
  const pattern = new RegExp(`^(local|[a-z0-9.-]+_(${sorts}))://.+$`);
  const message = `must be a principal, such as ${examples}`;
  return z
    .string()
    .max(512)
    .meta(
      rules({
        [message]: `self.matches('${pattern.source.replaceAll('\\/', '/')}')`,
        'may not name a system: subject': "!self.startsWith('local://system:')",
      }),
    );
}

export const UserPrincipal = principal('user', 'okta_user://alice or local://alice');
export const GroupPrincipal = principal('group', 'okta_group://developers');
export const AnyPrincipal = principal('user|group', 'okta_user://alice or okta_group://developers');

export const Time = z.string().meta({ format: 'date-time' });

export const texts = {
  displayName: z.string().max(253).optional().describe('A name for people to read.'),
  description: z.string().max(1024).optional().describe('What it is for.'),
};

const names = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string().max(253)).max(200).optional().describe(description);

const Rule = z
  .object({
    verbs: z.array(z.string().max(253)).min(1).max(200).describe('What may be done.'),
    apiGroups: names('The API groups. The core group is "".'),
    resources: names('The resources, such as pods or pods/log.'),
    resourceNames: names('Only the objects of these names.'),
    nonResourceURLs: names(
      'Paths such as /metrics. They count only in a binding for a whole cluster.',
    ),
  })
  .meta(
    rules({
      'needs apiGroups and resources, or else only nonResourceURLs':
        'has(self.nonResourceURLs) && size(self.nonResourceURLs) > 0' +
        ' ? !has(self.apiGroups) && !has(self.resources)' +
        ' : has(self.apiGroups) && size(self.apiGroups) > 0 && has(self.resources) && size(self.resources) > 0',
    }),
  );
export type Rule = z.infer<typeof Rule>;

export const Rules = z.array(Rule).max(500);
