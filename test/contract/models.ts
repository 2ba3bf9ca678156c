// The simulation's verdict is worth what its models are. Each rule here runs on a model, and on the
// local stack: a real API server, and the stand-ins for AWS behind Outrigger's own clients.
import { randomUUID } from 'node:crypto';
import { beforeAll, describe } from '@jest/globals';
import { storeOf } from '../../reliability/simulation/clients.ts';
import { ApiServer } from '../../reliability/simulation/models/api-server.ts';
import { SecretStore } from '../../reliability/simulation/models/backend.ts';
import { ObjectStore } from '../../reliability/simulation/models/object-store.ts';
import { MemoryQueue } from '../../src/hosts/memory/queue.ts';
import { MemoryTable } from '../../src/hosts/memory/table.ts';
import { account, awsEnvironment, region } from '../../src/local/aws/account.ts';
import { createQueue, localCell, tables } from '../../src/local/aws/resources.ts';
import { secretsManager } from '../../src/providers/aws/secrets-manager.ts';
import { ConfigMap } from '../../src/shared/kinds.ts';
import { MemoryCell, memoryEntry } from '../../src/hosts/memory/cell.ts';
import { Settings } from '../../src/shared/runtime/settings.ts';
import { silentLog, systemRandom, systemClock } from '../../src/shared/util/system.ts';
import { sqsQueues } from '../../src/hosts/aws/sqs.ts';
import { dynamoTable } from '../../src/hosts/aws/dynamo-table.ts';
import { queueSettings } from '../../src/hosts/cell/queues.ts';
import apiServer, { Password } from './rules/api-server.ts';
import backend from './rules/backend.ts';
import host from './rules/host.ts';
import queue from './rules/queue.ts';
import table from './rules/table.ts';

export default function suite(fleet) {
  fleet.startSuite('contract');

  const system = { clock: systemClock, random: systemRandom, log: silentLog };
  const ignore = () => undefined;
  /** Its timers do not keep the tests' process alive. */
  const clock = {
    now: Date.now,
    after(ms, act) {
      const timer = setTimeout(act, ms).unref();
      return () => clearTimeout(timer);
    },
  };

  beforeAll(async () => {
    // So that no controller writes to the rules' objects.
    await fleet.stack.component('watcher-east').stop();
    await fleet.stack.component('eventbridge').stop();
    await fleet.stack.idle();
    Object.assign(process.env, awsEnvironment(fleet.stack.front.url, 'admin'));
  });

  const models = {
    apiServer() {
      const server = new ApiServer(new ObjectStore(clock), [ConfigMap, Password], clock);
      return { namespace: 'team', transport: async (request) => server.handle(request) };
    },
    table: () => new MemoryTable(),
    host() {
      const cell = new MemoryCell({ ...system, clock });
      const take = (url) =>
        cell
          .queue(url)
          .receive(10)
          .map(({ body }) => body);
      return { cell, take, queueOf: (name) => memoryEntry({ name }).queue };
    },
    queue() {
      const model = new MemoryQueue('cluster', queueSettings.cluster, clock);
      return {
        send: (envelopes) => envelopes.forEach((each) => model.send(each)),
        receive: (most) => model.receive(most),
        delete: (receipt) => model.delete(receipt),
        redeliver: (receipt, seconds) => model.redeliver(receipt, seconds),
        takeDeadLetters: () => model.deadLetters.splice(0),
      };
    },
    backend() {
      const secrets = new SecretStore(clock);
      const world = { secrets, weather: { hits: () => false } };
      return {
        store: storeOf({ world, call: async (_, act) => act() }),
        put: (key, text) => secrets.put(key, text),
        remove: (key) => secrets.put(key),
      };
    },
  };

  const stack = {
    async apiServer() {
      const [{ name, cluster }] = await fleet.namespaces();
      return { namespace: name, transport: cluster.transport };
    },
    table: () => dynamoTable(tables.ledgerTable),
    async host() {
      const QueueName = `contract-${randomUUID()}`;
      const { QueueUrl: url } = await fleet.sqs.createQueue({ QueueName });
      const cell = {
        ...system,
        settings: Settings.parse({}),
        ledgerTable: dynamoTable(tables.ledgerTable),
        stateTable: dynamoTable(tables.stateTable),
        queues: sqsQueues(fleet.stack.aws),
        notifyQueue: { url },
      };
      async function take(QueueUrl) {
        const { Messages = [] } = await fleet.sqs.receiveMessage({
          QueueUrl,
          MaxNumberOfMessages: 10,
        });
        return Messages.map(({ Body }) => Body);
      }
      async function queueOf(arn) {
        const request = { QueueName: `${arn}.fifo`, Attributes: { FifoQueue: 'true' } };
        return { arn, url: (await fleet.sqs.createQueue(request)).QueueUrl };
      }
      return { cell, take, queueOf };
    },
    async queue() {
      const names = localCell.names.queues(randomUUID().slice(0, 8));
      const made = await createQueue(fleet.stack.aws, names, queueSettings.cluster);
      const [queues, QueueUrl] = [sqsQueues(fleet.stack.aws), made.url];
      return {
        send: (envelopes) => queues.send(QueueUrl, envelopes),
        async receive(MaxNumberOfMessages) {
          const request = { QueueUrl, MaxNumberOfMessages, MessageSystemAttributeNames: ['All'] };
          const { Messages = [] } = await fleet.sqs.receiveMessage(request);
          return Messages.map(({ Body, ReceiptHandle, Attributes }) => ({
            body: Body,
            receipt: ReceiptHandle,
            groupId: Attributes.MessageGroupId,
            receiveCount: Number(Attributes.ApproximateReceiveCount),
          }));
        },
        delete: (ReceiptHandle) => fleet.sqs.deleteMessage({ QueueUrl, ReceiptHandle }),
        redeliver: (receipt, seconds) => queues.redeliver(QueueUrl, receipt, seconds),
        takeDeadLetters: () => fleet.deadLetters(made),
      };
    },
    backend: () => ({
      store: secretsManager({
        home: { account, region },
        guard: { key: ignore, prefix: ignore },
        session: async () => ({ client: () => fleet.secrets }),
      }),
      put: (key, text) => fleet.put(key, text),
      remove: (SecretId) =>
        fleet.secrets.deleteSecret({ SecretId, ForceDeleteWithoutRecovery: true }),
    }),
  };

  describe.each([
    ['in memory', models],
    ['in the local stack', stack],
  ])('%s,', (_, open) => {
    describe('the API server:', () => apiServer(open.apiServer));
    describe('the table:', () => table(open.table));
    describe("a cluster's queue:", () => queue(open.queue));
    describe('the host:', () => host(open.host));
    describe('the backend:', () => backend(open.backend));
  });
}
