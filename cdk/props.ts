import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as logs from 'aws-cdk-lib/aws-logs';
import type * as sns from 'aws-cdk-lib/aws-sns';

export interface WaveProps {
  /** Their names, as given to `addCluster`. */
  readonly clusters: string[];
  /**
   * How long their workloads must stay available with a version before it goes on. Up to 72 hours.
   * @defaultValue `10m`
   */
  readonly bake?: string;
  /**
   * The names of up to 100 CloudWatch alarms, in the cell's account and region, that must be quiet too.
   * @defaultValue none
   */
  readonly alarms?: string[];
}

export interface WavesProps {
  /** The clusters that no wave names go last, together. If it is empty, only the exceptions have waves. */
  readonly order: WaveProps[];
  /**
   * Other orders for some keys. The first that matches counts.
   * @defaultValue none
   */
  readonly exceptions?: {
    /** As a spec writes them. `*` stands for any characters. */
    readonly keys: string[];
    /** If it is empty, a new version goes to all clusters at once. */
    readonly order: WaveProps[];
  }[];
  /**
   * How long a workload may be unavailable, or make no progress, before the version is stopped.
   * @defaultValue `10m`
   */
  readonly timeout?: string;
  /**
   * Whether the clusters that have a stopped version go back to the one before by themselves.
   * @defaultValue false
   */
  readonly autoRollback?: boolean;
}

export interface CellProps {
  /**
   * Starts the names of its queues and roles: up to 20 of a-z, 0-9 and inner hyphens. To change it
   * replaces them, and each chart then needs its new values.
   * @defaultValue `outrigger-` and a digest of the stack's name and the construct's path
   */
  readonly name?: string;
  /**
   * The file whose default export is `defineApp(…)`.
   * @defaultValue the bundled controllers
   */
  readonly app?: string;
  /**
   * Bundled controllers to run beside the app's. They need wide rights in each cluster.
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
   * Takes each new version through the clusters in order, and stops one that does harm. It needs the
   * optional controller `rollout`.
   * @defaultValue none: a new version goes to all clusters at once
   */
  readonly waves?: WavesProps;
  /**
   * For the queues, the tables and the logs. None of them holds a secret's value.
   * @defaultValue keys that AWS owns
   */
  readonly encryptionKey?: kms.IKey;
  /** For every role that is made in this account. */
  readonly permissionsBoundary?: iam.IManagedPolicy;
  /** Where `reconcile` runs, to reach private endpoints. */
  readonly vpc?: ec2.IVpc;
  /** @defaultValue the private subnets */
  readonly vpcSubnets?: ec2.SubnetSelection;
  /** @defaultValue a new one, which allows all outbound traffic */
  readonly securityGroups?: ec2.ISecurityGroup[];
  /** Hears of each alarm, and of its end. */
  readonly alarmTopic?: sns.ITopic;
  /** @defaultValue three months */
  readonly logRetention?: logs.RetentionDays;
  /**
   * For every resource that takes tags but the dashboard, in the cell's spokes and its event endpoint too.
   * @defaultValue none
   */
  readonly tags?: Readonly<Record<string, string>>;
}
