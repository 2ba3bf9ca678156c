import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { paginateGetParametersByPath, SSMClient } from '@aws-sdk/client-ssm';
import { deletionsOf, type Deletions } from '../../extensions/rollout-policy/deletion-cap.ts';
import { dynamoTable } from '../../hosts/aws/dynamo-table.ts';
import { sqsQueues } from '../../hosts/aws/sqs.ts';
import type { Queues } from '../../hosts/cell/queues.ts';
import { dependencyIndex } from '../../hosts/cell/tables/dependencies.ts';
import { durableState, recordStore } from '../../hosts/cell/tables/records.ts';
import { basisOf } from '../../hosts/cell/tables/registry-entry.ts';
import { ledgerRows, type Tables } from '../../hosts/cell/tables/rows.ts';
import { fifoEnvelope, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { FanOut } from '../../shared/messages/notify-message.ts';
import type { Envelope } from '../../shared/messages/queues.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { systemClock, systemRandom } from '../../shared/util/real-system.ts';
import { CellDescription, cellsFolder } from '../build/cell-description.ts';
import { InputError } from '../generate/errors.ts';
import { attempt, clientOptions, type AwsOptions, type ClientOptions } from './aws.ts';
import { Registry, type Entry } from './registry.ts';

export interface CellOptions extends AwsOptions {
  cell?: string;
}

/** A cell's tables and queues, as a person's credentials reach them. */
export class Cell {
  readonly description: CellDescription;
  readonly aws: ClientOptions;
  readonly registry: Registry;
  readonly sqs: SQSClient;
  readonly #tables: Tables;
  readonly #queues: Queues;

  /** Without a name, the only one in the account and region. */
  static async find(options: CellOptions): Promise<Cell> {
    const aws = clientOptions(options);
    const pages = paginateGetParametersByPath(
      { client: new SSMClient(aws) },
      { Path: cellsFolder },
    );
    const all = (await attempt('look for cells', Array.fromAsync(pages)))
      .flatMap(({ Parameters = [] }) => Parameters)
      .flatMap(({ Value = '' }) => CellDescription.safeParse(jsonOf(Value)).data ?? []);
    const [only, ...others] = all.filter(({ name }) => name === (options.cell ?? name));
    if (only && others.length === 0) return new Cell(only, aws);
    const names = all.map(({ name }) => name).join(', ');
    throw new InputError(
      names
        ? `Give --cell one of: ${names}.`
        : 'There is no cell in this account and region. Give --profile or --region.',
    );
  }

  private constructor(description: CellDescription, aws: ClientOptions) {
    this.description = description;
    this.aws = aws;
    const dynamo = new DynamoDBClient(aws);
    const { ledgerTable, stateTable = ledgerTable } = description;
    this.#tables = {
      ledgerTable: dynamoTable(ledgerTable, dynamo),
      stateTable: dynamoTable(stateTable, dynamo),
      clock: systemClock,
      settings: Settings.parse({}),
    };
    this.registry = new Registry(dynamo, description.registryTable, aws);
    this.sqs = new SQSClient(aws);
    this.#queues = sqsQueues(aws);
  }

  /** People only read it. */
  read<T>(
    entry: Entry,
    reading: (ledger: Pick<Host, 'dependencies' | 'derived'>) => Promise<T>,
  ): Promise<T> {
    const rows = ledgerRows(this.#tables, entry.name);
    const dependencies = dependencyIndex(rows, () => basisOf(entry));
    return attempt('read the ledger', reading({ dependencies, derived: recordStore(rows) }));
  }

  deletions({ name }: Entry): Promise<Deletions | undefined> {
    const counts = deletionsOf({ state: durableState(this.#tables, name) });
    return attempt('read the count of deletions', counts.get('deletions'));
  }

  /** How many messages wait or are being handled. */
  async depthOf(QueueUrl: string): Promise<number> {
    const query = new GetQueueAttributesCommand({
      QueueUrl,
      AttributeNames: ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'],
    });
    const { Attributes = {} } = await attempt(
      `look at the queue ${queueName(QueueUrl)}`,
      this.sqs.send(query),
    );
    const { ApproximateNumberOfMessages: waiting, ApproximateNumberOfMessagesNotVisible: taken } =
      Attributes;
    return Number(waiting) + Number(taken);
  }

  send({ queue }: Entry, messages: readonly ClusterMessage[]): Promise<void> {
    return this.post(
      queue.url,
      messages.map((message) => fifoEnvelope(message, systemRandom)),
    );
  }

  async resync(entry: Entry): Promise<void> {
    const namespaces = await this.read(entry, ({ dependencies }) => dependencies.namespaces());
    await this.send(entry, [{ v: 1, type: 'resync', namespaces }]);
  }

  wakeReaders({ queue }: Entry, locations: Iterable<string>): Promise<void> {
    const messages = Array.from(new Set(locations), (location): FanOut => ({
      v: 1,
      type: 'fan-out',
      queueArn: queue.arn,
      topic: sourceTopic(location),
    }));
    return this.post(
      this.description.notifyQueueUrl,
      messages.map((each) => ({ body: JSON.stringify(each) })),
    );
  }

  async post(url: string, envelopes: readonly Envelope[]): Promise<void> {
    await attempt(`send to the queue ${queueName(url)}`, this.#queues.send(url, envelopes));
  }
}

export const queueName = (url: string): string => url.replace(/.*\//, '');
