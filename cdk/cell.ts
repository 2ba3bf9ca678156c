import { Stack, Stage } from 'aws-cdk-lib';
import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import type * as logs from 'aws-cdk-lib/aws-logs';
import type * as sns from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { mappingSettings, queueSettings } from '../src/tools/build/infrastructure.ts';
import {
  CellNames,
  defaultCellName,
  isCellName,
  longestCellName,
} from '../src/tools/build/names.ts';
import { builtApp } from './built-app.ts';
import { deliverChanges } from './change-events.ts';
import type { CellParts } from './cluster/cell-parts.ts';
import { createCluster } from './cluster/cluster.ts';
import { planOf, type ClusterPlan } from './cluster/plan.ts';
import type { ClusterProps, RegisteredCluster } from './cluster/props.ts';
import { Encryption } from './encryption.ts';
import { createFunctions } from './functions.ts';
import { Inbox } from './inbox.ts';
import { mistake } from './mistake.ts';
import { Monitoring } from './monitoring/monitoring.ts';
import { describeCell, peoplesPolicies } from './people.ts';
import { Place } from './place.ts';
import { createSpokeBus } from './spoke-bus.ts';
import { createTables } from './tables.ts';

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
  readonly optionalControllers?: ('rollout' | 'ca-injection' | 'in-place' | 'access')[];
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
}

/** Runs one app for up to 100 clusters: the functions, queues, tables, rules, alarms and dashboard. */
export class Cell extends Construct {
  readonly name: string;
  /** Runs the controllers. Give it what yours need: permissions, variables, network access. */
  readonly reconcileFunction: lambda.Function;
  /** For those who run `status`, `get`, `trace`, `logs` and the like. It lets nothing be changed. */
  readonly viewerPolicy: iam.IManagedPolicy;
  /** For every command. It lets no value be read, and no grant be changed. */
  readonly operatorPolicy: iam.IManagedPolicy;
  /** @internal */
  readonly parts: CellParts;
  readonly #spokes: Place[] = [];
  readonly #clusters: ClusterPlan[] = [];

  constructor(scope: Construct, id: string, props: CellProps = {}) {
    super(scope, id);
    const home = new Place(this);
    this.name = props.name ?? defaultCellName(Stack.of(this).stackName, this.node.path);
    checkName(this, home);
    if (props.permissionsBoundary)
      iam.PermissionsBoundary.of(this).apply(props.permissionsBoundary);

    const names = new CellNames(this.name, home.region);
    const encryption = new Encryption(home, props.encryptionKey);
    const { key } = encryption;
    const notify = new Inbox(this, 'NotifyInbox', {
      names: names.notify,
      settings: queueSettings.notify,
      key,
    });
    const resources = {
      home,
      spokes: this.#spokes,
      names,
      encryption,
      notify,
      tables: createTables(this, key),
    };
    const app = builtApp(this, props);
    const functions = createFunctions(resources, app, props);
    notify.feed(functions.notify, mappingSettings.notifyConcurrency);
    deliverChanges(this, app, notify);

    const monitoring = new Monitoring(home, { names, functions, topic: props.alarmTopic });
    this.parts = { ...resources, app, functions, monitoring };
    this.reconcileFunction = functions.reconcile;
    describeCell(resources, functions);
    const policies = peoplesPolicies(resources, functions);
    this.viewerPolicy = policies.viewer;
    this.operatorPolicy = policies.operator;
  }

  /**
   * Gives an existing cluster its queue, roles, registry entry and alarms, and outputs its chart's
   * values. `name` is what `${cluster}` stands for in a grant. To take the call away deletes no Secret.
   */
  addCluster(name: string, props: ClusterProps = {}): RegisteredCluster {
    const plan = planOf(this.parts, name, props, this.#clusters);
    this.#clusters.push(plan);
    return createCluster(this.parts, plan);
  }

  /** @internal */
  admit(spoke: Place): void {
    if (this.#spokes.length === 0) createSpokeBus(this.parts);
    this.#spokes.push(spoke);
  }
}

function checkName(cell: Cell, home: Place): void {
  if (!isCellName(cell.name)) {
    throw mistake(
      cell,
      `The name "${cell.name}" must be 1 to ${longestCellName} of a-z, 0-9 and inner hyphens.`,
    );
  }
  const namesake = Stage.of(cell)
    ?.node.findAll()
    .find(
      (other) =>
        other !== cell &&
        other instanceof Cell &&
        other.name === cell.name &&
        home.isAt(new Place(other)),
    );
  if (namesake) {
    throw mistake(
      cell,
      `${namesake.node.path} is named ${cell.name} too, in the same account and region. Rename one.`,
    );
  }
}
