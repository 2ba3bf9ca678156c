import * as z from 'zod';
import type { SourceChange } from '../../shared/unstable.ts';
import {
  currentStage,
  folderLocations,
  locationOf,
  parameterName,
  secretAddresses,
  secretVersion,
  type Address,
  type Home,
} from './addresses.ts';

/** The calls after which a search of Secrets Manager may find other names. */
const membershipCalls = [
  'CreateSecret',
  'DeleteSecret',
  'RestoreSecret',
  'TagResource',
  'UntagResource',
  'ReplicateSecretToRegions',
  'RemoveRegionsFromReplication',
];

/** The calls whose move of the current stage has an event of its own, which needs no trail. */
const labelCalls = ['PutSecretValue', 'UpdateSecretVersionStage'];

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

const text = z.string().optional();
const Envelope = z.object({ account: z.string(), region: z.string() });

const LabelUpdated = Envelope.extend({
  source: z.literal('aws.secretsmanager'),
  'detail-type': z.literal('Secret Label Updated'),
  resources: z.array(z.string()),
  detail: z.object({ name: z.string(), labelUpdated: text, versionId: text }),
});

const TrailRecord = z.object({
  eventName: z.string().default(''),
  errorCode: text,
  requestParameters: z
    .object({
      secretId: text,
      name: text,
      clientRequestToken: text,
      versionStages: z.array(z.string()).optional(),
      versionStage: text,
      moveToVersionId: text,
    })
    .nullish(),
  // Records from before 2024 spell it aRN.
  responseElements: z.object({ arn: text, aRN: text }).nullish(),
  additionalEventData: z.object({ SecretId: text }).nullish(),
  serviceEventDetails: z.object({ secretId: text }).nullish(),
});
type TrailRecord = z.infer<typeof TrailRecord>;

const TrailEvent = Envelope.extend({
  source: z.literal('aws.secretsmanager'),
  'detail-type': z.literal(['AWS API Call via CloudTrail', 'AWS Service Event via CloudTrail']),
  detail: TrailRecord,
});

const ParameterChange = Envelope.extend({
  source: z.literal('aws.ssm'),
  'detail-type': z.literal('Parameter Store Change'),
  detail: z.object({ name: z.string(), operation: text }),
});

const ParameterTagged = Envelope.extend({
  source: z.literal('aws.ssm'),
  'detail-type': z.literal('AWS API Call via CloudTrail'),
  detail: z.object({ errorCode: text, requestParameters: z.object({ resourceId: z.string() }) }),
});

const ChangeEvent = z.union([LabelUpdated, TrailEvent, ParameterChange, ParameterTagged]);

interface SecretChange {
  addresses: Address[];
  arn?: string;
  stage?: string;
  versionId?: string;
  movesSearches: boolean;
  isBackup?: true;
}

/**
 * What an EventBridge event says has changed, or undefined if it cannot be understood. AWS promises a
 * secret's replica no event of its own, so the secret's stands for one in each of the other regions.
 */
export function awsChanges(
  body: unknown,
  regions: readonly string[] = [],
): SourceChange[] | undefined {
  const event = ChangeEvent.safeParse(body).data;
  if (!event) return undefined;
  const home = { account: event.account, region: event.region };
  if (event['detail-type'] === 'Parameter Store Change') {
    const { name, operation } = event.detail;
    return parameterChanges(name, home, operation === 'Create' || operation === 'Delete');
  }
  if (event['detail-type'] === 'Secret Label Updated') {
    const { name, labelUpdated: stage, versionId } = event.detail;
    const [addresses, [arn]] = [secretAddresses(name, home), event.resources];
    return withReplicas({ addresses, arn, stage, versionId, movesSearches: false }, regions);
  }
  if (event.detail.errorCode !== undefined) return [];
  return event.source === 'aws.ssm'
    ? parameterChanges(event.detail.requestParameters.resourceId, home, true)
    : withReplicas(trailChange(event.detail, home), regions);
}

function parameterChanges(key: string, home: Home, movesSearches: boolean): SourceChange[] {
  const name = parameterName(key.replace(/^arn:.*?:parameter/, ''));
  const address = { service: 'ParameterStore', ...home, name } as const;
  const folders = movesSearches ? folderLocations(address) : [];
  return [locationOf(address), ...folders].map((location) => ({ location, lag: 'seconds' }));
}

function trailChange(record: TrailRecord, home: Home): SecretChange {
  const request = record.requestParameters ?? {};
  const { arn: modern, aRN: legacy } = record.responseElements ?? {};
  const arn = modern ?? legacy;
  const key = [
    arn,
    request.secretId,
    request.name,
    record.additionalEventData?.SecretId,
    record.serviceEventDetails?.secretId,
  ].find(Boolean);
  // A request's token becomes the id of the version that it makes.
  const versionId = request.moveToVersionId ?? request.clientRequestToken;
  const [stage = currentStage] = request.versionStages ?? [request.versionStage];
  // What a caller typed may be a partial ARN. What the service answered is complete.
  const addresses = secretAddresses(key ?? '', home).slice(0, arn === undefined ? undefined : 1);
  const movesSearches = membershipCalls.includes(record.eventName);
  return { addresses, arn, stage, versionId, movesSearches, isBackup: hasOwnEvent(record, stage) };
}

function hasOwnEvent({ eventName }: TrailRecord, stage: string): true | undefined {
  return (labelCalls.includes(eventName) && stage === currentStage) || undefined;
}

/** A replica has the name and the versions of its primary, and its ARN but for the region. */
function withReplicas(
  change: SecretChange,
  regions: readonly string[],
): SourceChange[] | undefined {
  const [primary] = change.addresses;
  if (!primary) return undefined;
  const replicaIn = (region: string): SourceChange[] =>
    secretChanges({
      ...change,
      addresses: change.addresses.map((address) => ({ ...address, region })),
      arn: change.arn?.replace(`:${primary.region}:`, `:${region}:`),
    }).map((each) => ({ ...each, lag: 'minutes', replicaRegion: region }));
  const others = regions.filter((region) => region !== primary.region);
  return [...secretChanges(change), ...others.flatMap(replicaIn)];
}

function secretChanges(change: SecretChange): SourceChange[] {
  const { addresses, arn, stage, versionId, movesSearches, isBackup } = change;
  const version = arn && stage && versionId ? secretVersion(arn, stage, versionId) : undefined;
  const folders = new Set(movesSearches ? addresses.flatMap(folderLocations) : []);
  return [
    ...addresses.map((each) => ({
      location: locationOf(each),
      version,
      lag: 'seconds' as const,
      isBackup,
    })),
    ...[...folders].map((location) => ({ location, lag: 'minutes' as const })),
  ];
}
