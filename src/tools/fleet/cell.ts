import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { SQSClient } from '@aws-sdk/client-sqs';
import { paginateGetParametersByPath, SSMClient } from '@aws-sdk/client-ssm';
import type { z } from 'zod';
import { deletionsOf, type Deletions } from '../../extensions/rollout-policy/deletion-cap.ts';
import { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { dynamoTable } from '../../hosts/aws/dynamo-table.ts';
import { sqsQueues, sqsClient, queueDepth } from '../../hosts/aws/sqs.ts';
import type { Queues } from '../../hosts/cell/queues.ts';
import { dependencyIndex } from '../../hosts/cell/tables/dependencies.ts';
import { durableState, recordStore } from '../../hosts/cell/tables/records.ts';
import { basisOf, RegistryEntry } from '../../hosts/cell/tables/registry-entry.ts';
import { ledgerRows, type Tables } from '../../hosts/cell/tables/rows.ts';
import { fifoEnvelope, type ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { FanOut } from '../../shared/messages/notify-message.ts';
import type { Envelope } from '../../shared/messages/queues.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { errorName } from '../../shared/util/errors.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { systemClock, systemRandom } from '../../shared/util/system.ts';
import { CellDescription, cellsFolder } from '../build/cell-description.ts';
import { InputError, messageOf } from '../generate/errors.ts';

export interface CellOptions {
  cell?: string;
  profile?: string;
  region?: string;
}

type ClientOptions = Omit<CellOptions, 'cell'> & typeof awsClientOptions;

export class AwsError extends InputError {
  readonly isDenied: boolean;

  constructor(action: string, cause: unknown) {
    const [name, message] = [errorName(cause), messageOf(cause)];
    super(
      `Cannot ${action}: ${name === 'Error' || message.includes(name) ? '' : `${name}: `}${message}`,
    );
    this.isDenied = name.startsWith('AccessDenied');
  }
}

/** No call of the command line's carries a value, so AWS's own words can be shown. */
export function attempt<T>(action: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw new AwsError(action, error);
  });
}

export const Entry = RegistryEntry.omit({ digestKey: true }).extend({
  orders: Overrides.prefault({}),
});
export type Entry = z.infer<typeof Entry>;

/** A cell's tables and queues, as a person's credentials reach them. */
export class Cell {
  readonly description: CellDescription;
  readonly aws: ClientOptions;
  readonly dynamo: DynamoDBClient;
  readonly sqs: SQSClient;
  readonly #tables: Tables;
  readonly #queues: Queues;

  /** Without a name, the only one in the account and region. */
  static async find({ cell, profile, region }: CellOptions): Promise<Cell> {
    const aws = { ...awsClientOptions, profile, region };
    const pages = paginateGetParametersByPath(
      { client: new SSMClient(aws) },
      { Path: cellsFolder },
    );
    const all = (await attempt('look for cells', Array.fromAsync(pages)))
      .flatMap(({ Parameters = [] }) => Parameters)
      .flatMap(({ Value = '' }) => CellDescription.safeParse(jsonOf(Value)).data ?? []);
    const [only, ...others] = all.filter(({ name }) => name === (cell ?? name));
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
    this.dynamo = new DynamoDBClient(aws);
    const { ledgerTable, stateTable = ledgerTable } = description;
    this.#tables = {
      ledgerTable: dynamoTable(ledgerTable, this.dynamo),
      stateTable: dynamoTable(stateTable, this.dynamo),
      clock: systemClock,
      settings: Settings.parse({}),
    };
    this.sqs = sqsClient(aws);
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

  depthOf(url: string): Promise<number> {
    return attempt(`look at the queue ${queueName(url)}`, queueDepth(this.sqs, url));
  }

  enqueue({ queue }: Entry, messages: readonly ClusterMessage[]): Promise<void> {
    const envelopes = messages.map((message) => fifoEnvelope(message, systemRandom));
    return this.send(queue.url, envelopes);
  }

  async resync(entry: Entry): Promise<void> {
    const namespaces = await this.read(entry, ({ dependencies }) => dependencies.namespaces());
    await this.enqueue(entry, [{ v: 1, type: 'resync', namespaces }]);
  }

  enqueueReaders({ queue }: Entry, locations: Iterable<string>): Promise<void> {
    const envelopes = Array.from(new Set(locations), (location) => {
      const topic = sourceTopic(location);
      const message: FanOut = { v: 1, type: 'fan-out', queueArn: queue.arn, topic };
      return { body: JSON.stringify(message) };
    });
    return this.send(this.description.notifyQueueUrl, envelopes);
  }

  async send(url: string, envelopes: readonly Envelope[]): Promise<void> {
    await attempt(`send to the queue ${queueName(url)}`, this.#queues.send(url, envelopes));
  }
}

export const queueName = (url: string): string => url.replace(/.*\//, '');
