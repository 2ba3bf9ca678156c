import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import { publishedEvents } from '../../src/local/aws/published-events.ts';
import { tables } from '../../src/local/aws/resources.ts';
import { startStack } from '../../src/local/stack.ts';
import { digest } from '../../src/shared/util/digest.ts';
import { subjectOf } from '../../src/shared/messages/cluster-message.ts';
import { refText } from '../../src/shared/kube/objects.ts';
import { keyOf, keyText } from '../../src/shared/messages/key.ts';
import { Recorder, announceRecord } from './aws/aws-calls.ts';
import { clustersOfObjects, forgetLines, jsonLines, Namespace, resourceOf } from './cluster.ts';
import { deleteObjectsAfter, revisionOf, rowsOf, snapshotOfAws } from './reset.ts';
import { built } from './builds.ts';
import { eventually } from './eventually.ts';

const quickSettings = {
  heartbeatSeconds: 2,
  shortestCheckSeconds: 1,
  recheckSeconds: 900,
  relistSeconds: 900,
  waveLookSeconds: 1,
};

const kindsOfTenants = ['ExternalSecret', 'ExternalConfigMap', 'ExternalBackend'];

/** A local stack for the suites of one file. Its logs stay under `.outrigger/test/<name>`. */
export function useFleet(name, options = {}) {
  const fleet = new Fleet({ ...options, root: `.outrigger/test/${name}` });
  afterEach(() => fleet.undoFaults());
  afterAll(() => fleet.stack?.stop());
  return fleet;
}

class Fleet {
  /** Every call to AWS but the polls, in order. */
  calls = [];
  recorder = new Recorder();
  #options;
  #app;
  #revision;
  #restoreAws;
  #namespaces = 0;
  #newTenants = [];
  #stopped = new Set();

  constructor(options) {
    this.#options = options;
  }

  /** A suite gets the stack as if it were new, with these settings. The default app is the stack's. */
  startSuite(name, { app = this.#options.app, settings } = {}) {
    announceRecord(name);
    beforeAll(async () => {
      const all = { ...quickSettings, ...settings };
      await (this.stack ? this.#reset(app, all) : this.#start(app, all));
      this.#app = app;
      await this.noteEntries();
      await this.stack.idle();
      this.#revision = await revisionOf(this.stack);
    });
    afterAll(() => this.recorder.save(name, this.#logs.slice(0, 2).flatMap(jsonLines)));
  }

  /** For a suite whose tests wake every object, so that none of them pays for the earlier ones. */
  deleteTenantsAfterEach() {
    beforeEach(() => void (this.#newTenants = []));
    afterEach(async () => {
      await this.undoFaults();
      for (const tenant of this.#newTenants.splice(0))
        await Promise.all(kindsOfTenants.map((kind) => tenant.delete(kind)));
    });
  }

  async #start(app, settings) {
    const stack = await startStack({
      ...this.#options,
      ...{
        app,
        settings,
        built: await built(app, this.#options.workers !== undefined),
        onCall: this.recorder.hear,
      },
      watcherSettings: { heartbeatSeconds: quickSettings.heartbeatSeconds },
      grantsLoopback: false,
      watchCache: false,
    });
    this.stack = stack;
    this.secrets = new SecretsManager(stack.aws);
    this.parameters = new SSM(stack.aws);
    this.cloudWatch = new CloudWatch(stack.aws);
    this.sqs = new SQS(stack.aws);
    this.dynamo = DynamoDBDocument.from(new DynamoDBClient(stack.aws), {
      marshallOptions: { removeUndefinedValues: true },
    });
    stack.front.on('call', (call) => call.caller === 'lambda' || this.calls.push(call));
    this.#restoreAws = await snapshotOfAws(this);
  }

  async #reset(app, settings) {
    const { stack } = this;
    const watchers = stack.clusters.map(({ name }) => `watcher-${name}`);
    const inAll = (verb, names) => Promise.all(names.map((name) => stack.component(name)[verb]()));
    await inAll('stop', [...watchers, 'eventbridge', 'reconcile', 'notify']);
    this.recorder.isPaused = true;
    await Promise.all([deleteObjectsAfter(stack, this.#revision), this.#restoreAws()]);
    this.recorder.restart();
    this.calls.length = 0;
    this.#logs.forEach(forgetLines);
    for (const { env } of Object.values(stack.functions))
      env.OUTRIGGER_SETTINGS = JSON.stringify(settings);
    if (app !== this.#app) await stack.reload((await built(app)).app);
    await inAll('start', [...watchers, 'eventbridge', 'reconcile', 'notify']);
  }

  /** The functions' come first. */
  get #logs() {
    const { workspace, clusters } = this.stack;
    return [
      ...['reconcile', 'notify'].map((name) => workspace.logOf(name)),
      workspace.logOf(publishedEvents),
      ...clusters.flatMap(({ name, auditLog }) => [auditLog, workspace.logOf(`watcher-${name}`)]),
    ];
  }

  cluster(name) {
    return this.stack.clusters.find((cluster) => cluster.name === name);
  }

  /** Has the tests that need one cluster use this one. */
  putFirst(name) {
    this.stack.clusters.sort((a, b) => Number(b.name === name) - Number(a.name === name));
  }

  /** The first cluster's. */
  get host() {
    return this.stack.clusters[0].installation.host;
  }

  /** A new namespace of the same name in every cluster, or in the first few. */
  async namespaces(count) {
    const name = `team-${++this.#namespaces}`;
    const namespaces = this.stack.clusters
      .slice(0, count)
      .map((cluster) => new Namespace(cluster, name));
    await Promise.all(namespaces.map((namespace) => namespace.apply('Namespace', name)));
    this.#newTenants.push(...namespaces);
    return namespaces;
  }

  /** The same, each with a backend `aws` that is Ready. */
  async tenants(service = 'SecretsManager', count = undefined) {
    const namespaces = await this.namespaces(count);
    for (const namespace of namespaces) await namespace.backend(service);
    const settle = async (each) => this.digested(await each.expectReady('ExternalBackend', 'aws'));
    await Promise.all(namespaces.map(settle));
    return namespaces;
  }

  async settledTenant(service) {
    return (await this.tenants(service, 1))[0];
  }

  /** In the first cluster, and with no wait for the backend. */
  async tenant(service) {
    const [namespace] = await this.namespaces(1);
    await namespace.backend(service);
    return namespace;
  }

  sawCall(matches, since = 0) {
    return eventually(() => expect(this.calls.slice(since).some(matches)).toBe(true));
  }

  /** Waits until the watcher has sent or dropped the event for this version of an object, and all that it led to is done. */
  async digested(object) {
    const { watcherUrl } = clustersOfObjects.get(object);
    await eventually(async () => {
      const text = await (await fetch(`${watcherUrl}/metrics`)).text();
      const metric = (name) => Number(text.split(`\noutrigger_${name} `)[1].split('\n')[0]);
      expect(metric(`watch_resource_version{kind="${object.kind}"}`)).toBeGreaterThanOrEqual(
        Number(object.metadata.resourceVersion),
      );
      expect([metric('events_unchecked'), metric('outbox_messages')]).toEqual([0, 0]);
    });
    await this.stack.idle();
  }

  /** Has an object's controller look at it again, and waits for that reconcile. */
  async resync(namespace, kind, name) {
    const resyncs = () =>
      this.reconciles(namespace, kind, name).filter(({ wokenBy }) => wokenBy.includes('resync'))
        .length;
    const before = resyncs();
    await this.wake(namespace.cluster, {
      object: keyOf(resourceOf(kind), { namespace: namespace.name, name }),
    });
    await eventually(() => expect(resyncs()).toBeGreaterThan(before));
  }

  /** Fails if, once things have settled, a reconcile over an object writes anything in its namespace. */
  async expectQuiet(namespace, kind, name, settle = () => this.stack.idle()) {
    const writes = () =>
      this.writes(namespace.cluster).filter((each) => each.namespace === namespace.name);
    await settle();
    const before = writes().length;
    await this.resync(namespace, kind, name);
    await settle();
    expect(writes().slice(before)).toEqual([]);
  }

  /** Creates or rotates: a parameter if the key starts with a slash, else a secret. */
  async put(key, value) {
    if (key.startsWith('/')) {
      return this.parameters.putParameter({
        Name: key,
        Value: value,
        Type: 'SecureString',
        Overwrite: true,
      });
    }
    const content = typeof value === 'string' ? { SecretString: value } : { SecretBinary: value };
    try {
      return await this.secrets.putSecretValue({ SecretId: key, ...content });
    } catch (error) {
      if (error.name !== 'ResourceNotFoundException') throw error;
      return this.secrets.createSecret({ Name: key, ...content });
    }
  }

  /** A kubeconfig is read at no set time: whenever a process first meets its cluster. */
  #isBackendCall(call, key, action) {
    return (
      ['secretsmanager', 'ssm'].includes(call.service) &&
      call.caller !== 'admin' &&
      !this.recorder.roleOf(call.caller)?.includes('_access_') &&
      call.request.includes(key) &&
      (action ?? call.action) === call.action
    );
  }

  /** The calls that the functions made to a backend, and that mention the key. */
  backendCalls(key, action) {
    return this.calls.filter((call) => this.#isBackendCall(call, key, action));
  }

  /** Answers the functions' calls that mention the key with an error. */
  failCalls(key, type, action) {
    this.stack.front.intercept = (call) =>
      this.#isBackendCall(call, key, action) ? { status: 400, json: { __type: type } } : undefined;
  }

  /** The log line of each reconcile over an object. */
  reconciles(namespace, kind, name) {
    return jsonLines(this.stack.workspace.logOf('reconcile')).filter(
      (line) =>
        line.passId &&
        line.result &&
        line.cluster === namespace.cluster.name &&
        line.object === keyText(keyOf(resourceOf(kind), { namespace: namespace.name, name })),
    );
  }

  /** How often `reconcile` has counted a metric. */
  counted(metric) {
    return jsonLines(this.stack.workspace.logOf('reconcile')).filter((line) => line[metric]).length;
  }

  /** The writes that the functions have asked of an API server, as its audit log has them. */
  writes(cluster) {
    return jsonLines(cluster.auditLog).map(({ verb, objectRef, requestURI }) => ({
      verb,
      ...objectRef,
      dryRun: requestURI.includes('dryRun'),
    }));
  }

  ledgerRows() {
    return rowsOf(this.dynamo, tables.ledgerTable);
  }

  /** The ledger's rows for the keys whose object's `namespace/name` starts so: states, dependencies and timers. */
  async ledgerRowsOf(start) {
    const isOfIt = ({ pk, sk, reader }) =>
      reader
        ? refText(reader.object).startsWith(start)
        : pk.startsWith('states#') && sk.startsWith(start);
    return (await this.ledgerRows()).filter(isOfIt);
  }

  async checks() {
    const rows = (await this.ledgerRows()).filter(
      ({ pk, check }) => pk.startsWith('checks#') && check,
    );
    return rows.map(({ check }) => JSON.parse(check));
  }

  async noteEntries() {
    const { Items } = await this.dynamo.scan({ TableName: tables.registryTable });
    this.recorder.entries.push(...Items);
  }

  async editRegistry(name, edit) {
    const TableName = tables.registryTable;
    const { Item } = await this.dynamo.get({ TableName, Key: { pk: 'cluster', sk: name } });
    await this.dynamo.put({ TableName, Item: { ...Item, ...edit(Item) } });
    await this.noteEntries();
    return () => this.dynamo.put({ TableName, Item });
  }

  /** Gives every cluster this plan, or none, as a deployment would. */
  async setWaves(waves) {
    for (const { name } of this.stack.clusters) await this.editRegistry(name, () => ({ waves }));
  }

  /** Creates the alarm if need be. */
  async setAlarm(AlarmName, StateValue) {
    const { MetricAlarms } = await this.cloudWatch.describeAlarms({ AlarmNames: [AlarmName] });
    if (MetricAlarms.length === 0) {
      await this.cloudWatch.putMetricAlarm({
        ...{ AlarmName, Namespace: 'Shop', MetricName: 'errors', Statistic: 'Sum', Period: 60 },
        ...{ EvaluationPeriods: 1, Threshold: 0, ComparisonOperator: 'GreaterThanThreshold' },
      });
    }
    await this.cloudWatch.setAlarmState({ AlarmName, StateValue, StateReason: 'A test' });
  }

  /** What has been put on EventBridge in this suite, as a rule's target would get it. */
  publishedEvents() {
    return jsonLines(this.stack.workspace.logOf(publishedEvents));
  }

  /** Gives every namespace of the first cluster one more grant. */
  grant(grant) {
    const added = { namespaces: ['*'], ...grant };
    return this.editRegistry(this.stack.clusters[0].name, ({ grants }) => ({
      grants: [...grants, added],
    }));
  }

  send(cluster, body, group = 'test') {
    return this.sqs.sendMessage({
      QueueUrl: cluster.queue.url,
      MessageBody: typeof body === 'string' ? body : JSON.stringify(body),
      MessageGroupId: group,
      MessageDeduplicationId: crypto.randomUUID(),
    });
  }

  /** Sends a wake-up in the message group that the functions would. */
  wake(cluster, fields) {
    const message = { v: 1, type: 'wake', ...fields };
    return this.send(cluster, message, digest(subjectOf(message)));
  }

  /** Takes the bodies out of a dead-letter queue. */
  async deadLetters({ deadLetterUrl: QueueUrl }) {
    const { Messages = [] } = await this.sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 });
    for (const { ReceiptHandle } of Messages)
      await this.sqs.deleteMessage({ QueueUrl, ReceiptHandle });
    return Messages.length > 0
      ? [
          ...Messages.map(({ Body }) => Body),
          ...(await this.deadLetters({ deadLetterUrl: QueueUrl })),
        ]
      : [];
  }

  async stop(component) {
    this.#stopped.add(component);
    await this.stack.component(component).stop();
  }

  /** Also waits for what it has sent, up to its last moment, so that nothing wakes an object afterwards. */
  async stopWatcher(cluster) {
    await this.stop(`watcher-${cluster}`);
    await this.stack.idle();
  }

  async start(component) {
    this.#stopped.delete(component);
    await this.stack.component(component).start();
  }

  /** Undoes a test's faults, so that its failure does not fail the next. */
  async undoFaults() {
    this.stack.front.intercept = undefined;
    for (const component of [...this.#stopped].reverse()) await this.start(component);
    this.stack.signal.throwIfAborted();
  }
}
