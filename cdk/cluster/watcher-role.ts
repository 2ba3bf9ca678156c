import * as eks from 'aws-cdk-lib/aws-eks';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as sqs from 'aws-cdk-lib/aws-sqs';
import { allow, attach, roleIn } from '../iam.ts';
import type { CellParts } from '../parts.ts';
import type { ClusterPlan } from './plan.ts';

/** Only the watcher's ServiceAccount can take it, and it can only send to the cluster's own queue. Returns its ARN. */
export function createWatcherRole(
  { home, names, encryption }: CellParts,
  plan: ClusterPlan,
  queue: sqs.Queue,
): string {
  const { name, place, reach, installation } = plan;
  const scope = place.stackOf(name);
  const roleName = names.role('watcher', name);
  const serviceAccount = `${installation.name}-watcher`;
  const role = new iam.Role(scope, 'Watcher', {
    roleName,
    assumedBy: principalOf(plan, serviceAccount),
  });
  const send = allow(['sqs:SendMessage'], [home.arn('sqs', names.queues(name).queue)]);
  const whyWildcards =
    "A stack elsewhere cannot know the ARN of the cell's key. The key's policy names this role.";
  attach(role, 'Send', [send, ...encryption.forQueues(place)], encryption.key && whyWildcards);

  if (plan.oidcProviderArn === undefined && 'eks' in reach) {
    const { namespace } = installation;
    new eks.CfnPodIdentityAssociation(scope, 'PodIdentity', {
      clusterName: reach.eks,
      namespace,
      serviceAccount,
      roleArn: role.roleArn,
    });
  }
  if (place.account !== home.account) {
    const principals = [roleIn(place.account, place.roleArn(roleName))];
    queue.addToResourcePolicy(
      new iam.PolicyStatement({
        principals,
        actions: ['sqs:SendMessage'],
        resources: [queue.queueArn],
      }),
    );
    encryption.shareWith(place, place.roleArn(names.role('watcher', '*')));
  }
  return place.roleArn(roleName);
}

function principalOf(
  { place, reach, oidcProviderArn, installation }: ClusterPlan,
  serviceAccount: string,
): iam.IPrincipal {
  if (oidcProviderArn !== undefined) {
    const issuer = oidcProviderArn.slice(oidcProviderArn.indexOf('/') + 1);
    return new iam.WebIdentityPrincipal(oidcProviderArn, {
      StringEquals: {
        [`${issuer}:sub`]: `system:serviceaccount:${installation.namespace}:${serviceAccount}`,
        [`${issuer}:aud`]: 'sts.amazonaws.com',
      },
    });
  }
  const StringEquals = {
    'aws:RequestTag/eks-cluster-arn': place.arn(
      'eks',
      `cluster/${'eks' in reach ? reach.eks : ''}`,
    ),
    'aws:RequestTag/kubernetes-namespace': installation.namespace,
    'aws:RequestTag/kubernetes-service-account': serviceAccount,
  };
  return new iam.ServicePrincipal('pods.eks.amazonaws.com', {
    conditions: { StringEquals },
  }).withSessionTags();
}
