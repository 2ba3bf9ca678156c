/** The calls after which a search of Secrets Manager may find other names. */
export const membershipCalls = [
  'CreateSecret',
  'DeleteSecret',
  'RestoreSecret',
  'TagResource',
  'UntagResource',
  'ReplicateSecretToRegions',
  'RemoveRegionsFromReplication',
];

/** The EventBridge patterns of the events that `notify` is to get, by the name of their rule. */
export const eventPatterns = {
  SecretLabels: { source: ['aws.secretsmanager'], 'detail-type': ['Secret Label Updated'] },
  // No native event tells of a deletion, a restore or a tag. These need a CloudTrail trail.
  SecretCalls: {
    source: ['aws.secretsmanager'],
    'detail-type': ['AWS API Call via CloudTrail', 'AWS Service Event via CloudTrail'],
    detail: {
      eventName: [
        ...membershipCalls,
        'PutSecretValue',
        'UpdateSecret',
        'UpdateSecretVersionStage',
        'RotationSucceeded',
      ],
    },
  },
  Parameters: { source: ['aws.ssm'], 'detail-type': ['Parameter Store Change'] },
  ParameterTags: {
    source: ['aws.ssm'],
    'detail-type': ['AWS API Call via CloudTrail'],
    detail: {
      eventName: ['AddTagsToResource', 'RemoveTagsFromResource'],
      requestParameters: { resourceType: ['Parameter'] },
    },
  },
};
