import { Validations } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Place } from './place.ts';

/** The CDK's `grant…` methods allow many actions that nothing here uses. */
export function allow(
  actions: string[],
  resources: string[],
  conditions?: iam.Conditions,
): iam.PolicyStatement {
  return new iam.PolicyStatement({ actions, resources, conditions });
}

/** A policy of its own, so that the reason for its wildcards excuses none that a user adds. */
export function attach(
  role: iam.Role,
  id: string,
  statements: iam.PolicyStatement[],
  whyWildcards?: string,
): void {
  const policy = new iam.Policy(role, id, { roles: [role], statements });
  if (whyWildcards) excuseWildcards(policy, whyWildcards);
}

export function excuseWildcards(policy: iam.Policy | iam.ManagedPolicy, reason: string): void {
  Validations.of(policy).acknowledge({ id: 'AwsSolutions-IAM5', reason });
}

export function viaService(service: string, { region }: Place): iam.Conditions {
  return { StringEquals: { 'kms:ViaService': `${service}.${region}.amazonaws.com` } };
}

/** By a condition, which holds before the role exists and after it has been made anew. */
export function roleIn(account: string, roleArn: string): iam.PrincipalBase {
  return new iam.AccountPrincipal(account).withConditions({
    ArnEquals: { 'aws:PrincipalArn': roleArn },
  });
}
