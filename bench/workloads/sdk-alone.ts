// What a cold start is measured against: the SDK clients that `reconcile` loads, and middy.
import { DynamoDBClient, QueryCommand } from '@aws-sdk/client-dynamodb';
import { SQSClient, SendMessageBatchCommand } from '@aws-sdk/client-sqs';
import { STSClient, AssumeRoleCommand } from '@aws-sdk/client-sts';
import middy from '@middy/core';

export { EKSClient, DescribeClusterCommand } from '@aws-sdk/client-eks';
export { SecretsManagerClient, GetSecretValueCommand } from '@aws-sdk/client-secrets-manager';
export const clients = [new DynamoDBClient(), new SQSClient(), new STSClient()];
export const handler = middy(() => [QueryCommand, SendMessageBatchCommand, AssumeRoleCommand]);
