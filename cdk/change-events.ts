import * as events from 'aws-cdk-lib/aws-events';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { providers } from '../src/tools/build/infrastructure.ts';
import type { BuiltApp } from './built-app.ts';
import type { Inbox } from './inbox.ts';

/** The rules that pick the backends' change events off a bus: by default, the account's own. */
export function changeRules(
  scope: Construct,
  app: BuiltApp,
  target: events.RuleTargetConfig,
  eventBus?: events.IEventBusRef,
): events.Rule[] {
  const group = new Construct(scope, 'Changes');
  const patterns = [
    ...providers.map(({ events }) => events?.patterns ?? {}),
    app.ownProviders.eventPatterns,
  ];
  return patterns
    .flatMap((each) => Object.entries(each))
    .map(
      ([name, { 'detail-type': detailType, ...pattern }]) =>
        new events.Rule(group, name, {
          eventBus,
          eventPattern: { ...pattern, detailType },
          // The CDK's own targets would grant more than these rules need.
          targets: [{ bind: () => target }],
        }),
    );
}

/** Sends a bus's change events to the notify queue, or to its dead letters if that fails for a day. */
export function deliverChanges(
  scope: Construct,
  app: BuiltApp,
  { queue, deadLetters }: Inbox,
  eventBus?: events.IEventBusRef,
): void {
  const target = { arn: queue.queueArn, deadLetterConfig: { arn: deadLetters.queueArn } };
  const rules = changeRules(scope, app, target, eventBus);
  for (const each of [queue, deadLetters]) {
    each.addToResourcePolicy(
      new iam.PolicyStatement({
        principals: [new iam.ServicePrincipal('events.amazonaws.com')],
        actions: ['sqs:SendMessage'],
        resources: [each.queueArn],
        conditions: { ArnEquals: { 'aws:SourceArn': rules.map(({ ruleArn }) => ruleArn) } },
      }),
    );
  }
}
