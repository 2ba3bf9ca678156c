import * as z from 'zod';
import { block, parsed, type Translations } from './translation.ts';

const Key = (type: string): z.ZodType<string> =>
  z
    .strictObject({ AttributeName: z.string(), KeyType: z.literal(type) })
    .transform(({ AttributeName }) => AttributeName);
const Keys = z.tuple([Key('HASH'), Key('RANGE')]);

const Attribute = z.strictObject({ AttributeName: z.string(), AttributeType: z.string() });

const Index = z.strictObject({
  IndexName: z.string(),
  KeySchema: Keys,
  Projection: z.strictObject({ ProjectionType: z.string() }),
});

const Encryption = z.strictObject({
  SSEEnabled: z.boolean(),
  SSEType: z.literal('KMS'),
  KMSMasterKeyId: z.string(),
});

export const storage: Translations = {
  'AWS::DynamoDB::Table': {
    type: 'aws_dynamodb_table',
    takesTags: true,
    attributes: { Ref: 'name', Arn: 'arn' },
    more: ({ cell, name }) => ({
      name: `${cell}_${name.toLowerCase()}`,
      // With no block, a table stays on a key that has left the config, and that the functions may no longer use.
      server_side_encryption: { enabled: false },
    }),
    // The first stops a plan. The second holds when the module has left the configuration, and the first with it.
    retention: { lifecycle: { prevent_destroy: true }, deletion_protection_enabled: true },
    properties: {
      BillingMode: 'billing_mode',
      KeySchema: parsed(Keys, ([hash, range]) => ({ hash_key: hash, range_key: range })),
      AttributeDefinitions: parsed(z.array(Attribute), (all) => ({
        attribute: all.map((each) => ({ name: each.AttributeName, type: each.AttributeType })),
      })),
      GlobalSecondaryIndexes: parsed(z.array(Index), (all) => ({
        global_secondary_index: all.map(({ IndexName, KeySchema: [hash, range], Projection }) => ({
          name: IndexName,
          key_schema: [
            { attribute_name: hash, key_type: 'HASH' },
            { attribute_name: range, key_type: 'RANGE' },
          ],
          projection_type: Projection.ProjectionType,
        })),
      })),
      SSESpecification: parsed(Encryption, ({ SSEEnabled, KMSMasterKeyId }) => ({
        server_side_encryption: { enabled: SSEEnabled, kms_key_arn: KMSMasterKeyId },
      })),
      TimeToLiveSpecification: block('ttl', {
        AttributeName: 'attribute_name',
        Enabled: 'enabled',
      }),
      PointInTimeRecoverySpecification: block('point_in_time_recovery', {
        PointInTimeRecoveryEnabled: 'enabled',
      }),
    },
  },
  'AWS::SSM::Parameter': {
    type: 'aws_ssm_parameter',
    takesTags: true,
    properties: { Name: 'name', Type: 'type', Value: 'value', Description: 'description' },
  },
};
