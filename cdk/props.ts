import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as logs from 'aws-cdk-lib/aws-logs';
import type * as sns from 'aws-cdk-lib/aws-sns';

export interface WaveProps {
  /** The clusters of this wave, by their names in the cell. A cluster may be in only one wave of an order. */
  readonly clusters: string[];
  /**
   * How long the wave's workloads must stay available with a new version before the next wave gets it. Up
   * to `72h`.
   * @defaultValue `10m`
   */
  readonly bake?: string;
  /**
   * The names of up to 100 CloudWatch alarms that must stay `OK` during the bake. They must be in the
   * cell's account and region.
   * @defaultValue none
   */
  readonly alarms?: string[];
}

export interface WavesProps {
  /**
   * The waves, first to last. Clusters that no wave names form one more wave at the end. If the list is
   * empty, only the keys in `exceptions` have waves.
   */
  readonly order: WaveProps[];
  /**
   * A different order for some keys. The first exception that matches a key applies.
   * @defaultValue none
   */
  readonly exceptions?: {
    /** The keys, as a spec writes them. `*` matches any characters. */
    readonly keys: string[];
    /** The waves for these keys. If the list is empty, a new version goes to all clusters at once. */
    readonly order: WaveProps[];
  }[];
  /**
   * How long a workload may be unavailable, or roll without progress, before the version is stopped.
   * @defaultValue `10m`
   */
  readonly timeout?: string;
  /**
   * Whether to move every reader back to the last version that passed all waves, when a version is
   * stopped.
   * @defaultValue `false`
   */
  readonly autoRollback?: boolean;
}

export interface CellProps {
  /**
   * The cell's name, which starts the names of its queues and roles: up to 20 characters from a-z, 0-9 and
   * inner hyphens. Cells in one account and region need different names. A new name replaces the queues
   * and roles, and each chart then needs its new values.
   * @defaultValue `outrigger-` and a digest of the stack's name and the construct's path
   */
  readonly name?: string;
  /**
   * The file of your own app, whose default export is `defineApp(…)`.
   * @defaultValue the bundled controllers
   */
  readonly app?: string;
  /**
   * Bundled controllers to run beside the app's own. They are optional because they need wide rights in
   * each cluster.
   * @defaultValue none
   */
  readonly optionalControllers?: (
    | 'rollout'
    | 'ca-injection'
    | 'in-place'
    | 'access'
    | 'config-map-targets'
  )[];
  /**
   * Takes each new version through the clusters in order, and stops a version that does harm. Waves need
   * the optional controller `rollout`.
   * @defaultValue none: a new version goes to all clusters at once
   */
  readonly waves?: WavesProps;
  /**
   * The KMS key for the queues, the tables and the logs. None of them holds a secret's value. For an
   * imported key, the synth prints the statements that the key's policy needs.
   * @defaultValue keys that AWS owns
   */
  readonly encryptionKey?: kms.IKey;
  /**
   * The permissions boundary of every role that the cell makes in its own account. A `Spoke` takes its
   * own.
   * @defaultValue none
   */
  readonly permissionsBoundary?: iam.IManagedPolicy;
  /**
   * The VPC in which the function `reconcile` runs, so that it can reach private endpoints. The other
   * functions call only AWS, and stay outside.
   * @defaultValue none
   */
  readonly vpc?: ec2.IVpc;
  /**
   * The subnets in which `reconcile` runs.
   * @defaultValue the private subnets
   */
  readonly vpcSubnets?: ec2.SubnetSelection;
  /**
   * The security groups of `reconcile`.
   * @defaultValue a new group, which allows all outbound traffic
   */
  readonly securityGroups?: ec2.ISecurityGroup[];
  /**
   * The SNS topic that is notified when an alarm fires and when it ends.
   * @defaultValue none
   */
  readonly alarmTopic?: sns.ITopic;
  /**
   * How long the functions' logs are kept.
   * @defaultValue three months
   */
  readonly logRetention?: logs.RetentionDays;
  /**
   * Tags for the resources of the cell, its clusters, its spokes and its event endpoint.
   * @defaultValue none
   */
  readonly tags?: Readonly<Record<string, string>>;
}
