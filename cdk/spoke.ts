import { Stack, Stage } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import type { Cell } from './cell.ts';
import { changeRules } from './change-events.ts';
import { allow, attach } from './iam.ts';
import { mistake } from './mistake.ts';
import { Place } from './place.ts';

export interface SpokeProps {
  readonly cell: Cell;
  /** For every role that is made in this account. */
  readonly permissionsBoundary?: iam.IManagedPolicy;
}

/**
 * A cell's part in another account or region. It forwards the change events from there, and holds
 * the roles of the clusters that name it as `clusterIn` or `secretsIn`.
 */
export class Spoke extends Construct {
  /** @internal */
  readonly place: Place;

  constructor(scope: Construct, id: string, { cell, permissionsBoundary }: SpokeProps) {
    super(scope, id);
    this.place = new Place(this);
    const { home, spokes, names } = cell.parts;
    if (!home.isKnown || !this.place.isKnown) {
      throw mistake(
        this,
        "Give the spoke's stack and the cell's an `env` with an account and a region.",
      );
    }
    const twin = [home, ...spokes].find((other) => other.isAt(this.place));
    if (twin) {
      throw mistake(
        this,
        `${twin.scope.node.path} is in the same account and region. Use that instead.`,
      );
    }
    cell.admit(this.place);
    if (permissionsBoundary) iam.PermissionsBoundary.of(this).apply(permissionsBoundary);
    if (Stage.of(this) === Stage.of(cell)) Stack.of(this).addStackDependency(Stack.of(cell));

    const bus = home.arn('events', `event-bus/${names.spokeBus}`);
    const role = new iam.Role(this, 'Forwarder', {
      roleName: names.spokeRole(this.place.region),
      assumedBy: new iam.ServicePrincipal('events.amazonaws.com', {
        conditions: { StringEquals: { 'aws:SourceAccount': this.place.account } },
      }),
    });
    attach(role, 'Forward', [allow(['events:PutEvents'], [bus])]);
    changeRules(this, cell.parts.app, { arn: bus, role });
  }
}
