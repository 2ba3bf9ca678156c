import { Aws } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as sqs from 'aws-cdk-lib/aws-sqs';
import {
  type Registration,
  clusterTag,
  listingNamespace,
  namespaceTag,
  providers,
} from '../../src/tools/build/infrastructure.ts';
import { allow, attach, roleIn, viaService, excuseWildcards } from '../iam.ts';
import type { CellParts } from '../parts.ts';
import type { Place } from '../place.ts';
import { createAccessEntry, createPodIdentityAssociation, serviceAccountOf } from './eks.ts';
import type { ClusterPlan } from './plan.ts';
import { mostPolicies, packed } from './policy-packing.ts';

/** Only the ServiceAccount of the cluster's Pod can take it. Of all queues, it can use only the cluster's own. */
export function createPodRole(
  { home, names, encryption }: CellParts,
  plan: ClusterPlan,
  job: 'watcher' | 'worker',
  { queue, actions }: { queue: sqs.Queue; actions: string[] },
): { role: iam.Role; roleArn: string } {
  const { name, place } = plan;
  const scope = place.stackOf(name);
  const roleName = names.role(job, name);
  const role = new iam.Role(scope, job === 'worker' ? 'Worker' : 'Watcher', {
    roleName,
    assumedBy: principalOf(plan, serviceAccountOf(plan)),
  });
  const use = allow(actions, [home.arn('sqs', names.queues(name).queue)]);
  const whyWildcards =
    "A stack elsewhere cannot know the ARN of the cell's key. The key's policy names this role.";
  const id = job === 'worker' ? 'Receive' : 'Send';
  attach(role, id, [use, ...encryption.forQueues(place)], encryption.key && whyWildcards);

  createPodIdentityAssociation(scope, plan, role.roleArn);
  if (place.account !== home.account) {
    const principals = [roleIn(place.account, place.roleArn(roleName))];
    queue.addToResourcePolicy(
      new iam.PolicyStatement({ principals, actions, resources: [queue.queueArn] }),
    );
    encryption.shareWith(place, place.roleArn(names.role(job, '*')));
  }
  return { role, roleArn: place.roleArn(roleName) };
}

function principalOf(
  { place, reach, oidcProviderArn, installation, worker }: ClusterPlan,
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
  const clusterArn = place.arn('eks', `cluster/${'eks' in reach ? reach.eks : ''}`);
  const StringEquals = {
    'aws:RequestTag/eks-cluster-arn': clusterArn,
    'aws:RequestTag/kubernetes-namespace': installation.namespace,
    'aws:RequestTag/kubernetes-service-account': serviceAccount,
  };
  // With no tags, only the association names the ServiceAccount.
  const conditions = worker ? { ArnEquals: { 'aws:SourceArn': clusterArn } } : { StringEquals };
  return new iam.ServicePrincipal('pods.eks.amazonaws.com', { conditions }).withSessionTags();
}

/** What `reconcile` reaches the API server as. The chart's RBAC says what it may do there. */
export function createAccessRole(
  { home, names }: CellParts,
  plan: ClusterPlan,
): Registration['access'] {
  const { name, place, reach } = plan;
  const scope = place.stackOf(name);
  const roleName = names.role('access', name);
  const assumedBy = roleIn(home.account, home.roleArn(names.reconcileRole));
  const role = new iam.Role(scope, 'Access', { roleName, assumedBy });
  const common = { roleArn: place.roleArn(roleName), region: place.region };

  if ('eks' in reach) {
    const clusterName = reach.eks;
    attach(role, 'Describe', [
      allow(['eks:DescribeCluster'], [place.arn('eks', `cluster/${clusterName}`)]),
    ]);
    createAccessEntry(scope, plan, role.roleArn);
    return { ...common, type: 'eks', clusterName };
  }

  const { secretName, kmsKey } = reach.kubeconfig;
  const via = viaService('secretsmanager', place);
  attach(role, 'Kubeconfig', [
    allow(
      ['secretsmanager:GetSecretValue'],
      [place.arn('secretsmanager', `secret:${secretName}-??????`)],
    ),
    ...(kmsKey === undefined ? [] : [allow(['kms:Decrypt'], [kmsKey], via)]),
  ]);
  return { ...common, type: 'kubeconfig', secretId: secretName };
}

type Trust = Partial<Record<'StringEquals' | 'StringNotEquals', object>>;

/** What `reconcile` or a worker reads a cluster's keys as. IAM checks each read against the grants again. Returns its ARN. */
export function createReaderRole({ home, names }: CellParts, plan: ClusterPlan): string {
  const { name, secretsPlace } = plan;
  const policies = packed(
    providers.flatMap(({ grant }) => grant.statements?.(plan, Aws.PARTITION) ?? []),
  );
  if (policies.length > mostPolicies) {
    throw home.mistake(
      `The grants of "${name}" fill ${policies.length} policies, and a role takes ${mostPolicies}. One grant with \${namespace} in its keys can replace many grants.`,
    );
  }

  const scope = secretsPlace.stackOf(name);
  const managedPolicies = policies.map((statements, index) => {
    const policy = new iam.ManagedPolicy(scope, `Grants${index + 1}`, {
      statements: statements.map((statement) => iam.PolicyStatement.fromJson(statement)),
    });
    excuseWildcards(
      policy,
      'These are the patterns of the grants, and the listing calls, which take no resource.',
    );
    return policy;
  });
  const roleName = names.role('reader', name);
  const trusted = (who: Place, role: string, conditions: Trust): iam.PrincipalBase =>
    roleIn(who.account, who.roleArn(role))
      .withConditions({
        ...conditions,
        StringEquals: { [`aws:RequestTag/${clusterTag}`]: name, ...conditions.StringEquals },
        Null: { [`aws:RequestTag/${namespaceTag}`]: 'false' },
        'ForAllValues:StringEquals': { 'aws:TagKeys': [clusterTag, namespaceTag] },
      })
      .withSessionTags();
  // With a worker, the cell may only list names, and the worker may do all but that.
  const listing = { [`aws:RequestTag/${namespaceTag}`]: listingNamespace };
  const assumedBy = trusted(
    home,
    names.reconcileRole,
    plan.worker ? { StringEquals: listing } : {},
  );
  const { assumeRolePolicy } = new iam.Role(scope, 'Reader', {
    roleName,
    assumedBy,
    managedPolicies,
  });
  if (plan.worker && assumeRolePolicy) {
    const worker = { StringNotEquals: listing };
    trusted(plan.place, names.role('worker', name), worker).addToAssumeRolePolicy(assumeRolePolicy);
  }
  return secretsPlace.roleArn(roleName);
}
