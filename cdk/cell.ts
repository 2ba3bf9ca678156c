// The two constructs. Each names the other in its props, so they share a file.
import { Stack, Stage } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { mappingSettings, queueSettings } from '../src/tools/build/infrastructure.ts';
import {
  CellNames,
  defaultCellName,
  isCellName,
  longestCellName,
} from '../src/tools/build/names.ts';
import { builtApp } from './built-app.ts';
import { deliverChanges, checkSpoke, createForwarder, createSpokeBus } from './change-events.ts';
import { createCluster } from './cluster/cluster.ts';
import { planOf, type ClusterPlan } from './cluster/plan.ts';
import type { ClusterOptions, RegisteredCluster } from './cluster/props.ts';
import { Encryption } from './encryption.ts';
import { createFunctions, functionMaker } from './functions.ts';
import { Inbox } from './inbox.ts';
import { createMonitoring } from './monitoring/monitoring.ts';
import type { CellParts } from './parts.ts';
import { describeCell, peoplesPolicies } from './people.ts';
import { Place } from './place.ts';
import type { CellProps } from './props.ts';
import { createTables } from './tables.ts';
import { tagAll } from './tags.ts';
import { checkedWaves, checkSeesWorkloads, unknownClusters } from './waves.ts';

export interface ClusterProps extends ClusterOptions {
  /**
   * The spoke of the account and region that the cluster is in. The watcher's role and the access role are
   * made there.
   * @defaultValue the cell's account and region
   */
  readonly clusterIn?: Spoke;
  /**
   * The spoke or cell of the account and region that the cluster's secrets are in. The reader role is made
   * there, and a key's name is looked up there.
   * @defaultValue where the cluster is
   */
  readonly secretsIn?: Spoke | Cell;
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
  /** @internal */
  readonly place = new Place(this);
  readonly #spokes: Place[] = [];
  readonly #clusters: ClusterPlan[] = [];

  constructor(scope: Construct, id: string, props: CellProps = {}) {
    super(scope, id);
    const home = this.place;
    this.name = props.name ?? defaultCellName(Stack.of(this).stackName, this.node.path);
    checkName(this, home);
    const { tags = {} } = props;
    tagAll(home, tags);
    if (props.permissionsBoundary)
      iam.PermissionsBoundary.of(this).apply(props.permissionsBoundary);

    const waves = props.waves && checkedWaves(home, props.waves);
    const clusterNames = (): string[] => this.#clusters.map(({ name }) => name);
    this.node.addValidation({ validate: () => unknownClusters(waves, clusterNames()) });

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
      waves,
      tables: createTables(this, key),
    };
    const app = builtApp(home, props);
    if (waves) checkSeesWorkloads(home, app);
    const createFunction = functionMaker(resources, app, props);
    const functions = createFunctions(resources, createFunction, props);
    notify.feed(functions.notify, mappingSettings.notifyConcurrency);
    deliverChanges(this, app, notify);

    const monitorCluster = createMonitoring(resources, functions, props.alarmTopic);
    this.parts = { ...resources, app, functions, createFunction, monitorCluster, tags };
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
    const { clusterIn, secretsIn } = props;
    const places = { clusterIn: clusterIn?.place, secretsIn: secretsIn?.place };
    const plan = planOf(this.parts, name, { ...props, ...places }, this.#clusters);
    this.#clusters.push(plan);
    return createCluster(this.parts, plan);
  }

  /** @internal */
  admit(spoke: Place): void {
    if (this.#spokes.length === 0) createSpokeBus(this.parts);
    this.#spokes.push(spoke);
  }
}

export interface SpokeProps {
  /** The cell that this spoke belongs to. */
  readonly cell: Cell;
  /**
   * The permissions boundary of every role that is made in the spoke's account.
   * @defaultValue none
   */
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
    checkSpoke(this.place, cell.parts);
    cell.admit(this.place);
    tagAll(this.place, cell.parts.tags);
    if (permissionsBoundary) iam.PermissionsBoundary.of(this).apply(permissionsBoundary);
    if (Stage.of(this) === Stage.of(cell)) Stack.of(this).addStackDependency(Stack.of(cell));
    createForwarder(this.place, cell.parts);
  }
}

function checkName(cell: Cell, home: Place): void {
  if (!isCellName(cell.name)) {
    throw home.mistake(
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
        home.isAt(other.place),
    );
  if (namesake) {
    throw home.mistake(
      `${namesake.node.path} is named ${cell.name} too, in the same account and region. Rename one.`,
    );
  }
}
