import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { paginateGetParametersByPath, SSMClient } from '@aws-sdk/client-ssm';
import pLimit from 'p-limit';
import { CellDescription, cellsFolder } from '../build/cell-description.ts';
import { InputError } from '../generate/errors.ts';
import { chunks } from '../../shared/util/chunks.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { systemClock, systemRandom } from '../../shared/util/real-system.ts';
import { fifoEnvelope, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { FanOut } from '../../shared/messages/notify-message.ts';
import { maxBatchSize, type Envelope, type Queues } from '../../shared/messages/queues.ts';
import { sqsQueues } from '../../hosts/aws/sqs.ts';
import { DurableState, Ledger, sourceTopic } from '../../shared/runtime/operating.ts';
import { dynamoTable } from '../../shared/runtime/storage.ts';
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
  readonly #dynamo: DynamoDBClient;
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
    this.#dynamo = new DynamoDBClient(aws);
    this.registry = new Registry(this.#dynamo, description.registryTable, aws);
    this.sqs = new SQSClient(aws);
    this.#queues = sqsQueues(aws);
  }

  /** People only read it. */
  read<T>({ name }: Entry, reading: (ledger: Ledger) => Promise<T>): Promise<T> {
    const table = this.#table(this.description.ledgerTable);
    return attempt('read the ledger', reading(new Ledger(table, name, systemClock, 0)));
  }

  deletions({ name }: Entry): ReturnType<DurableState['deletions']> {
    const { ledgerTable, stateTable = ledgerTable } = this.description;
    const tables = { ledgerTable: this.#table(ledgerTable), stateTable: this.#table(stateTable) };
    return attempt('read the count of deletions', new DurableState(tables, name).deletions());
  }

  #table(name: string): ReturnType<typeof dynamoTable> {
    return dynamoTable(name, { clock: systemClock, random: systemRandom }, this.#dynamo);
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
    const namespaces = await this.read(entry, (ledger) => ledger.confinedTo());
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
    await pLimit(5).map(chunks(envelopes, maxBatchSize), async (batch) => {
      const refused = await attempt(
        `send to the queue ${queueName(url)}`,
        this.#queues.send(url, batch),
      );
      if (refused.length > 0)
        throw new InputError(`The queue ${queueName(url)} refused a message. Try again.`);
    });
  }
}

export const queueName = (url: string): string => url.replace(/.*\//, '');
