import { Aws, Lazy } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import { Construct } from 'constructs';
import { deliverChanges } from './change-events.ts';
import type { CellParts } from './cluster/cell-parts.ts';
import { roleArn } from './place.ts';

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
