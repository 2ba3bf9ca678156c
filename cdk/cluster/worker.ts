import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import type * as sqs from 'aws-cdk-lib/aws-sqs';
import { workerAlias } from '../../src/tools/build/infrastructure.ts';
import { allow, attach } from '../iam.ts';
import type { CellParts } from '../parts.ts';
import type { ClusterPlan } from './plan.ts';
import { createPodRole } from './roles.ts';

/**
 * A worker may take messages from its own queue, call its own alias of `reconcile`, and assume its own
 * reader role. It has no right to any table or log.
 */
export function createWorker(
  cell: CellParts,
  plan: ClusterPlan,
  queue: sqs.Queue,
): Record<'roleArn' | 'gatewayArn', string> {
  const { home, names, functions } = cell;
  const { name, place, secretsPlace } = plan;
  const aliasName = workerAlias(names.cell, name);
  const { functionName, functionArn } = functions.reconcile;
  const alias = new lambda.CfnAlias(home.stackOf(name), 'Gateway', {
    name: aliasName,
    functionName,
    functionVersion: '$LATEST',
  });
  if (place.account !== home.account) {
    // The role may not exist yet. Within that account, its own policy says who may.
    new lambda.CfnPermission(home.stackOf(name), 'GatewayCallers', {
      functionName: alias.ref,
      action: 'lambda:InvokeFunction',
      principal: place.account,
    });
  }

  const gatewayArn = `${functionArn}:${aliasName}`;
  const actions = ['sqs:ReceiveMessage', 'sqs:DeleteMessage'];
  const { role, roleArn } = createPodRole(cell, plan, 'worker', { queue, actions });
  const statements: iam.PolicyStatement[] = [
    allow(
      ['lambda:InvokeFunction'],
      [place === home ? gatewayArn : home.arn('lambda', `function:*:${aliasName}`)],
    ),
    allow(['sts:AssumeRole', 'sts:TagSession'], [secretsPlace.roleArn(names.role('reader', name))]),
  ];
  const whyWildcards =
    "A stack elsewhere cannot know the function's name. The alias has the cell's.";
  attach(role, 'Work', statements, place === home ? undefined : whyWildcards);
  return { roleArn, gatewayArn };
}
