import { CfnOutput } from 'aws-cdk-lib';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import * as z from 'zod';
import { EventSenders, receiveEnvironment } from '../src/tools/build/infrastructure.ts';
import type { Cell } from './cell.ts';
import { allow } from './iam.ts';
import { Place } from './place.ts';
import { tagAll } from './tags.ts';

export interface EventEndpointProps {
  /** The cell that gets the events. */
  readonly cell: Cell;
  /** Accepts the change events of Google Secret Manager. */
  readonly google?: {
    /** The service accounts that Pub/Sub's push subscriptions authenticate as. */
    readonly serviceAccounts: string[];
  };
  /**
   * Accepts the change events of Azure Key Vault. Each entry is an Entra application that Event Grid's
   * subscriptions get their tokens for.
   */
  readonly azure?: {
    /** The id of the Entra tenant. */
    readonly tenantId: string;
    /** The id of the Entra application. */
    readonly applicationId: string;
    /**
     * The login server, for a sovereign cloud.
     * @defaultValue `https://login.microsoftonline.com`
     */
    readonly authority?: string;
  }[];
}

/** Anyone can call its URL, so it must not be able to take the account's concurrency from `reconcile`. */
const mostAtOnce = 10;

/**
 * A public URL to which Google Secret Manager and Azure Key Vault can send a cell their change events. It
 * checks each sender's token, and may do nothing but pass names on.
 */
export class EventEndpoint extends Construct {
  /** For a push subscription. */
  readonly googleUrl: string;
  /** For an event subscription's webhook. */
  readonly azureUrl: string;

  constructor(scope: Construct, id: string, { cell, ...given }: EventEndpointProps) {
    super(scope, id);
    const place = new Place(this);
    const { data: senders, error } = EventSenders.safeParse(given);
    if (error) throw place.mistake(z.prettifyError(error));
    if (!place.isAt(cell.place)) throw place.mistake("Put it in the cell's account and region.");

    const { notify, encryption, createFunction, tags } = cell.parts;
    tagAll(place, tags);
    const statements = [
      allow(['sqs:SendMessage'], [notify.queue.queueArn]),
      ...encryption.forQueues(),
    ];
    const { url } = createFunction(
      this,
      'receive',
      { statements },
      {
        environment: receiveEnvironment(notify.queue.queueUrl, senders),
        reservedConcurrentExecutions: mostAtOnce,
      },
    ).addFunctionUrl({ authType: lambda.FunctionUrlAuthType.NONE });
    this.googleUrl = `${url}google`;
    this.azureUrl = `${url}azure`;
    if (senders.google) new CfnOutput(this, 'GoogleUrl', { value: this.googleUrl });
    if (senders.azure) new CfnOutput(this, 'AzureUrl', { value: this.azureUrl });
  }
}
