import { Aws, Validations } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { clusterTag, namespaceTag, providers } from '../../src/tools/build/infrastructure.ts';
import { roleIn } from '../iam.ts';
import { mistake } from '../mistake.ts';
import type { CellParts } from '../parts.ts';
import type { ClusterPlan } from './plan.ts';
import { mostPolicies, packed } from './policy-packing.ts';

/** What `reconcile` reads a cluster's keys as. IAM checks each read against the grants again. Returns its ARN. */
export function createReaderRole({ home, names }: CellParts, plan: ClusterPlan): string {
  const { name, secretsPlace } = plan;
  const policies = packed(
    providers.flatMap(({ grant }) => grant.statements?.(plan, Aws.PARTITION) ?? []),
  );
  if (policies.length > mostPolicies) {
    throw mistake(
      home.scope,
      `The grants of "${name}" fill ${policies.length} policies, and a role takes ${mostPolicies}. One grant with \${namespace} in its keys can stand for many.`,
    );
  }

  const scope = secretsPlace.stackOf(name);
  const managedPolicies = policies.map((statements, index) => {
    const policy = new iam.ManagedPolicy(scope, `Grants${index + 1}`, {
      statements: statements.map((statement) => iam.PolicyStatement.fromJson(statement)),
    });
    Validations.of(policy).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason:
        'These are the patterns of the grants, and the listing calls, which take no resource.',
    });
    return policy;
  });
  const roleName = names.role('reader', name);
  const assumedBy = roleIn(home.account, home.roleArn(names.reconcileRole))
    .withConditions({
      StringEquals: { [`aws:RequestTag/${clusterTag}`]: name },
      Null: { [`aws:RequestTag/${namespaceTag}`]: 'false' },
      'ForAllValues:StringEquals': { 'aws:TagKeys': [clusterTag, namespaceTag] },
    })
    .withSessionTags();
  new iam.Role(scope, 'Reader', { roleName, assumedBy, managedPolicies });
  return secretsPlace.roleArn(roleName);
}
