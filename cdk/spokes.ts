import { Aws, Lazy } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { changeRules, deliverChanges } from './change-events.ts';
import type { Resources } from './function-permissions.ts';
import { allow, attach } from './iam.ts';
import { mistake } from './mistake.ts';
import type { CellParts } from './parts.ts';
import { roleArn, type Place } from './place.ts';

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
    throw mistake(
      spoke.scope,
      "Give the spoke's stack and the cell's an `env` with an account and a region.",
    );
  }
  const twin = [home, ...spokes].find((other) => other.isAt(spoke));
  if (twin) {
    throw mistake(
      spoke.scope,
      `${twin.scope.node.path} is in the same account and region. Use that instead.`,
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
