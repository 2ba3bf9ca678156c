import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { SQSClient } from '@aws-sdk/client-sqs';
import { paginateGetParametersByPath, SSMClient } from '@aws-sdk/client-ssm';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { dynamoTable } from '../../hosts/aws/dynamo-table.ts';
import { sqsQueues, sqsClient, queueDepth } from '../../hosts/aws/sqs.ts';
import type { Queues } from '../../hosts/cell/queues.ts';
import type { Tables } from '../../hosts/cell/tables/rows.ts';
import type { Envelope } from '../../shared/messages/queues.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { errorName } from '../../shared/util/errors.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { systemClock } from '../../shared/util/system.ts';
import { CellDescription, cellsFolder } from '../build/cell-description.ts';
import { InputError, messageOf } from '../generate/errors.ts';

interface CellOptions {
  cell?: string;
  /** As the user has named it. */
  label?: string;
  profile?: string;
  region?: string;
}

type ClientOptions = Pick<CellOptions, 'profile' | 'region'> & typeof awsClientOptions;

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

/** There is no cell to be found, as against one that cannot be reached. */
export class NoCellError extends InputError {}

/** A profile that was asked for, or a login that has expired, is no sign that there is no cell. */
function lacksAws(error: unknown): boolean {
  return /^(Region is missing|Could not load credentials from any providers)/.test(
    messageOf(error),
  );
}

/** A cell's tables and queues, as a person's credentials reach them. */
export class Cell {
  readonly description: CellDescription;
  readonly aws: ClientOptions;
  readonly dynamo: DynamoDBClient;
  readonly sqs: SQSClient;
  readonly label: string;
  readonly tables: Tables;
  readonly #queues: Queues;

  /** Without a name, the only one in the account and region. */
  static async find({ cell, label, profile, region }: CellOptions): Promise<Cell> {
    const aws = { ...awsClientOptions, profile, region };
    const pages = paginateGetParametersByPath(
      { client: new SSMClient(aws) },
      { Path: cellsFolder },
    );
    const found = await Array.fromAsync(pages).catch((error: unknown) => {
      const failure = new AwsError('look for cells', error);
      throw lacksAws(error) && !profile ? new NoCellError(failure.message) : failure;
    });
    const all = found
      .flatMap(({ Parameters = [] }) => Parameters)
      .flatMap(({ Value = '' }) => CellDescription.safeParse(jsonOf(Value)).data ?? []);
    const [only, ...others] = all.filter(({ name }) => name === (cell ?? name));
    if (only && others.length === 0) return new Cell(only, aws, label);
    const names = all.map(({ name }) => name).join(', ');
    if (names) throw new InputError(`Give --cell one of: ${names}.`);
    throw new NoCellError(
      'There is no cell in this account and region. Give --profile or --region.',
    );
  }

  private constructor(description: CellDescription, aws: ClientOptions, label = description.name) {
    this.label = label;
    this.description = description;
    this.aws = aws;
    this.dynamo = new DynamoDBClient(aws);
    const { ledgerTable, stateTable = ledgerTable } = description;
    this.tables = {
      ledgerTable: dynamoTable(ledgerTable, this.dynamo),
      stateTable: dynamoTable(stateTable, this.dynamo),
      clock: systemClock,
      settings: Settings.parse({}),
    };
    this.sqs = sqsClient(aws);
    this.#queues = sqsQueues(aws);
  }

  async caller(): Promise<string> {
    const asking = new STSClient(this.aws).send(new GetCallerIdentityCommand());
    return (await attempt('tell who you are', asking)).Arn ?? '';
  }

  depthOf(url: string): Promise<number> {
    return attempt(`look at the queue ${queueName(url)}`, queueDepth(this.sqs, url));
  }

  async send(url: string, envelopes: readonly Envelope[]): Promise<void> {
    await attempt(`send to the queue ${queueName(url)}`, this.#queues.send(url, envelopes));
  }
}

export const queueName = (url: string): string => url.replace(/.*\//, '');
