// How change events reach a cell: from its own account and region, and from its spokes.
import { Aws, Lazy } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { providers } from '../src/tools/build/infrastructure.ts';
import type { BuiltApp } from './built-app.ts';
import type { Resources } from './function-permissions.ts';
import { allow, attach } from './iam.ts';
import type { Inbox } from './inbox.ts';
import type { CellParts } from './parts.ts';
import { roleArn, type Place } from './place.ts';

/** The rules that pick the backends' change events off a bus: by default, the account's own. */
function changeRules(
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

/** Takes the change events of a cell's spokes. On the default bus, every other cell would get them too. */
export function createSpokeBus({ home, spokes, names, notify, app }: CellParts): void {
  const scope = new Construct(home.scope, 'Spokes');
  const accounts = (): string[] => [
    ...new Set(spokes.map(({ account }) => `arn:${Aws.PARTITION}:iam::${account}:root`)),
  ];
  const admitSpokes = {
    Sid: 'Spokes',
    Effect: 'Allow',
    Principal: { AWS: Lazy.list({ produce: accounts }) },
    Action: 'events:PutEvents',
    Resource: home.arn('events', `event-bus/${names.spokeBus}`),
    Condition: { ArnLike: { 'aws:PrincipalArn': roleArn('*', names.spokeRole('*')) } },
  };
  const bus = new events.CfnEventBus(scope, 'Bus', {
    name: names.spokeBus,
    policy: { Version: '2012-10-17', Statement: [admitSpokes] },
  });
  deliverChanges(scope, app, notify, bus);
}

export function checkSpoke(spoke: Place, { home, spokes }: Resources): void {
  if (!home.isKnown || !spoke.isKnown) {
    throw spoke.mistake(
      "Give the spoke's stack and the cell's an `env` with an account and a region.",
    );
  }
  const twin = [home, ...spokes].find((other) => other.isAt(spoke));
  if (twin) {
    throw spoke.mistake(
      `${twin.scope.node.path} is in the same account and region. Use that instead of a new spoke.`,
    );
  }
}

export function createForwarder(spoke: Place, { home, names, app }: CellParts): void {
  const bus = home.arn('events', `event-bus/${names.spokeBus}`);
  const role = new iam.Role(spoke.scope, 'Forwarder', {
    roleName: names.spokeRole(spoke.region),
    assumedBy: new iam.ServicePrincipal('events.amazonaws.com', {
      conditions: { StringEquals: { 'aws:SourceAccount': spoke.account } },
    }),
  });
  attach(role, 'Forward', [allow(['events:PutEvents'], [bus])]);
  changeRules(spoke.scope, app, { arn: bus, role });
}
