/** The EventBridge patterns of the events that `notify` is to get, by the name of their rule. */
export const eventPatterns = {
  SecretLabels: { source: ['aws.secretsmanager'], 'detail-type': ['Secret Label Updated'] },
  // No native event tells of a deletion or a restore. These need a CloudTrail trail.
  SecretCalls: {
    source: ['aws.secretsmanager'],
    'detail-type': ['AWS API Call via CloudTrail', 'AWS Service Event via CloudTrail'],
    detail: {
      eventName: [
        'CreateSecret',
        'PutSecretValue',
        'UpdateSecret',
        'UpdateSecretVersionStage',
        'DeleteSecret',
        'RestoreSecret',
        'RotationSucceeded',
      ],
    },
  },
  Parameters: { source: ['aws.ssm'], 'detail-type': ['Parameter Store Change'] },
};
