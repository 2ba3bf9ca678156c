import { format } from 'node:util';
import { Annotations, CfnOutput, Stack, type App } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as sns from 'aws-cdk-lib/aws-sns';
import type { CloudFormationStackArtifact } from 'aws-cdk-lib/cx-api';
import { UserError } from '../../src/tools/build/errors.ts';
import { Cell, EventEndpoint, Spoke, type CellProps, type RegisteredCluster } from '../index.ts';
import type { Config, Location } from './config.ts';

export interface Defined {
  cell: Cell;
  clusters: Map<string, RegisteredCluster>;
  eventEndpoint: EventEndpoint | undefined;
}

/** A stack for the cell, and one for each spoke. */
export function defineStacks(app: App, config: Config): Defined {
  const { name, account, region, permissionsBoundary, alarmTopic, encryptionKey } = config;
  const home = new Stack(app, name, { env: { account, region } });
  const cell = new Cell(home, 'Cell', {
    name,
    app: config.app,
    optionalControllers: config.optionalControllers,
    waves: config.waves,
    tags: config.tags,
    permissionsBoundary: boundaryIn(home, permissionsBoundary),
    alarmTopic: alarmTopic ? sns.Topic.fromTopicArn(home, 'Topic', alarmTopic) : undefined,
    encryptionKey: encryptionKey ? kms.Key.fromKeyArn(home, 'Key', encryptionKey) : undefined,
    ...(config.vpc && networkOf(home, config.vpc)),
  });

  new CfnOutput(home, 'ViewerPolicy', { value: cell.viewerPolicy.managedPolicyArn });
  new CfnOutput(home, 'OperatorPolicy', { value: cell.operatorPolicy.managedPolicyArn });

  const eventEndpoint =
    config.eventEndpoint && new EventEndpoint(home, 'Events', { cell, ...config.eventEndpoint });

  const spokes = new Map(
    config.spokes.map((given) => {
      const env = { account, region, ...given };
      return [labelOf(env), spokeOf(app, cell, env, config)];
    }),
  );
  function spokeAt(env: Location, cluster: string): Spoke | undefined {
    const spoke = spokes.get(labelOf(env));
    if (spoke || (env.account === account && env.region === region)) return spoke;
    throw new UserError(
      `The cluster ${cluster} names an account or region that is not the cell's. Add it to \`spokes\`: ${JSON.stringify(env)}`,
    );
  }

  const clusters = new Map<string, RegisteredCluster>();
  for (const [cluster, entry] of Object.entries(config.clusters)) {
    const {
      account: itsAccount = account,
      region: itsRegion = region,
      secretsIn,
      ...props
    } = entry;
    const location = { account: itsAccount, region: itsRegion };
    const registered = cell.addCluster(cluster, {
      ...props,
      clusterIn: spokeAt(location, cluster),
      secretsIn: spokeAt({ ...location, ...secretsIn }, cluster) ?? cell,
    });
    clusters.set(cluster, registered);
  }
  // The CDK would report these with a stack trace.
  const mistakes = cell.node.validate();
  if (mistakes.length > 0) throw new UserError(mistakes.join('\n'));
  return { cell, clusters, eventEndpoint };
}

/** The warnings and hints of a synth. */
export const notesOf = (stacks: CloudFormationStackArtifact[]): string[] =>
  stacks
    .flatMap(({ messages }) => messages)
    .map(({ level, id, entry }) => format('%s at %s:', level, id, entry.data));

const labelOf = ({ account, region }: Location): string => [account, region].join('-');

function spokeOf(app: App, cell: Cell, env: Location, config: Config): Spoke {
  const { name, account, region, permissionsBoundary } = config;
  if (!account || !region) {
    throw new UserError("With `spokes`, give the cell's own `account` and `region` too.");
  }
  const stack = new Stack(app, `${name}-${labelOf(env)}`, {
    env,
    // Cells of one name in two regions may each have a spoke here.
    stackName: `${name}-spoke-of-${labelOf(config)}`,
  });
  return new Spoke(stack, 'Spoke', {
    cell,
    permissionsBoundary: boundaryIn(stack, permissionsBoundary),
  });
}

function boundaryIn(stack: Stack, name: string | undefined): iam.IManagedPolicy | undefined {
  return name ? iam.ManagedPolicy.fromManagedPolicyName(stack, 'Boundary', name) : undefined;
}

/** By their ids, since a lookup would need credentials. */
function networkOf(
  stack: Stack,
  { id, subnets, securityGroups }: NonNullable<Config['vpc']>,
): CellProps {
  return {
    // The subnets are given, so the zones go unused.
    vpc: ec2.Vpc.fromVpcAttributes(stack, 'Vpc', { vpcId: id, availabilityZones: ['unused'] }),
    vpcSubnets: {
      subnets: subnets.map((subnetId) => {
        const subnet = ec2.Subnet.fromSubnetId(stack, subnetId, subnetId);
        Annotations.of(subnet).acknowledgeWarning(
          '@aws-cdk/aws-ec2:noSubnetRouteTableId',
          'No route is added.',
        );
        return subnet;
      }),
    },
    securityGroups: securityGroups.map((group) =>
      ec2.SecurityGroup.fromSecurityGroupId(stack, group, group),
    ),
  };
}
