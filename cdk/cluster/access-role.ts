import * as eks from 'aws-cdk-lib/aws-eks';
import * as iam from 'aws-cdk-lib/aws-iam';
import type { Registration } from '../../src/tools/build/infrastructure.ts';
import { allow, attach, roleIn } from '../iam.ts';
import type { CellParts } from '../parts.ts';
import type { ClusterPlan } from './plan.ts';

/** What `reconcile` reaches the API server as. The chart's RBAC says what it may do there. */
export function createAccessRole(
  { home, names }: CellParts,
  plan: ClusterPlan,
): Registration['access'] {
  const { name, place, reach, installation } = plan;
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
    new eks.CfnAccessEntry(scope, 'AccessEntry', {
      clusterName,
      principalArn: role.roleArn,
      type: 'STANDARD',
      username: `${installation.name}-functions`,
    });
    return { ...common, type: 'eks', clusterName };
  }

  const { secretName, kmsKey } = reach.kubeconfig;
  const via = {
    StringEquals: { 'kms:ViaService': `secretsmanager.${place.region}.amazonaws.com` },
  };
  attach(role, 'Kubeconfig', [
    allow(
      ['secretsmanager:GetSecretValue'],
      [place.arn('secretsmanager', `secret:${secretName}-??????`)],
    ),
    ...(kmsKey === undefined ? [] : [allow(['kms:Decrypt'], [kmsKey], via)]),
  ]);
  return { ...common, type: 'kubeconfig', secretId: secretName };
}
