import { Annotations, Aws, Token } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { allow, viaService } from './iam.ts';
import type { Place } from './place.ts';

/** A sender needs both. */
const forSqs = ['kms:GenerateDataKey', 'kms:Decrypt'];

/** Who may use a cell's own key. Without one, AWS's keys serve and nobody needs a permission. */
export class Encryption {
  readonly key: kms.IKey | undefined;
  readonly #home: Place;
  readonly #sharedWith = new Set<string>();

  constructor(home: Place, key: kms.IKey | undefined) {
    this.key = key;
    this.#home = home;
    if (!key) return;
    if (key.keyArn.includes(':alias/')) {
      throw home.mistake(
        'encryptionKey is an alias, which no policy can name. Give the key itself.',
      );
    }
    if (home.isElsewhere(key.env.region)) {
      throw home.mistake(`encryptionKey is in ${key.env.region}. Give a key in ${home.region}.`);
    }
    this.#addToKeyPolicy({
      Principal: { Service: 'events.amazonaws.com' },
      Action: forSqs,
      Condition: { StringEquals: { 'aws:SourceAccount': home.account } },
    });
    this.#addToKeyPolicy({
      Principal: { Service: `logs.${home.region}.${Aws.URL_SUFFIX}` },
      Action: [
        'kms:Encrypt',
        'kms:Decrypt',
        'kms:ReEncrypt*',
        'kms:GenerateDataKey*',
        'kms:DescribeKey',
      ],
      Condition: { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': home.arn('logs', '*') } },
    });
  }

  forTables(): iam.PolicyStatement[] {
    return this.#allow('dynamodb', ['kms:Decrypt']);
  }

  /** CloudWatch Logs uses the key on its caller's behalf. */
  forLogs(use: 'read' | 'write'): iam.PolicyStatement[] {
    const writing = use === 'write' ? ['kms:Encrypt', 'kms:GenerateDataKey'] : [];
    return this.#allow('logs', ['kms:Decrypt', 'kms:DescribeKey', ...writing]);
  }

  /** Another account or region cannot refer to a key whose ARN only a deployment will tell. */
  forQueues(from = this.#home): iam.PolicyStatement[] {
    const canRefer = !Token.isUnresolved(this.key?.keyArn) || from.isAt(this.#home);
    return this.#allow('sqs', forSqs, canRefer ? undefined : this.#home.arn('kms', 'key/*'));
  }

  /** Lets roles of another account use the queues. */
  shareWith({ account }: Place, roleArns: string): void {
    const id = `${account} ${roleArns.replace(/.*:role\//, '')}`;
    if (account === this.#home.account || this.#sharedWith.has(id)) return;
    this.#sharedWith.add(id);
    this.#addToKeyPolicy({
      Principal: { AWS: `arn:${Aws.PARTITION}:iam::${account}:root` },
      Action: forSqs,
      Condition: { ...viaService('sqs', this.#home), ArnLike: { 'aws:PrincipalArn': roleArns } },
    });
  }

  #allow(service: string, actions: string[], keyArn?: string): iam.PolicyStatement[] {
    if (!this.key) return [];
    return [allow(actions, [keyArn ?? this.key.keyArn], viaService(service, this.#home))];
  }

  #addToKeyPolicy(fields: Record<'Principal' | 'Action' | 'Condition', object>): void {
    const statement = { Effect: 'Allow', ...fields, Resource: '*' };
    const outcome = this.key?.addToResourcePolicy(iam.PolicyStatement.fromJson(statement));
    if (outcome?.statementAdded !== false) return;
    const { partition = 'aws', domainSuffix = 'amazonaws.com' } = RegionInfo.get(this.#home.region);
    const json = JSON.stringify(statement)
      .replaceAll(Aws.PARTITION, partition)
      .replaceAll(Aws.URL_SUFFIX, domainSuffix);
    Annotations.of(this.#home.scope).addWarningV2(
      'outrigger:importedKey',
      `The policy of an imported key cannot be changed from here. Make sure that it has ${json}`,
    );
  }
}
