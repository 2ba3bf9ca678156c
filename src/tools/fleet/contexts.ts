import type { KubeContext } from '../generate/api-server.ts';
import type { Entry } from './entry.ts';

/** The context that the AWS CLI or eksctl has written for a cluster, or else the one of its name. */
export function contextOf(
  { name, access }: Pick<Entry, 'name' | 'access'>,
  contexts: readonly KubeContext[],
): KubeContext | undefined {
  const [, partition = '', , , account = ''] = access?.roleArn.split(':') ?? [];
  const written =
    access && 'clusterName' in access && access.clusterName
      ? [
          `arn:${partition}:eks:${access.region}:${account}:cluster/${access.clusterName}`,
          `${access.clusterName}.${access.region}.eksctl.io`,
        ]
      : [];
  const [byArn, byEksctl] = written.map((cluster) =>
    contexts.filter((each) => each.cluster === cluster),
  );
  const named = contexts.filter((each) => each.name === name);
  // eksctl's name lacks the account, and so says less than one that the user has chosen.
  const best = [byArn, named, byEksctl].find((matches) => matches?.length) ?? [];
  return best.find(({ isCurrent }) => isCurrent) ?? best[0];
}
