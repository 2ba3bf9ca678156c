import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../shared/index.ts';
import { durationPattern } from './duration.ts';

const ObjectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/);

/** A policy that has only its default so far. Declaring it makes the server refuse any other. */
const only = <const T extends string>(value: T, meaning: string): z.ZodDefault<z.ZodLiteral<T>> =>
  z.literal(value).default(value).describe(`${value}: ${meaning}`);

const RemoteRef = z.object({
  key: z.string().min(1).max(2048).describe('The name or ARN of the secret or parameter.'),
  property: z
    .string()
    .max(1024)
    .optional()
    .describe('A field of a JSON value: its exact name, or else a path such as db.hosts.0.'),
  version: z
    .string()
    .max(256)
    .optional()
    .describe(
      'Secrets Manager: a staging label, or uuid/ and a version id. ' +
        'Parameter Store: a version number or a label. The default is the current value.',
    ),
  metadataPolicy: only('None', 'the value is read, not its tags.'),
  decodingStrategy: only('None', 'the bytes are used as they are.'),
  conversionStrategy: only(
    'Default',
    'in an extracted key, a character that is not allowed becomes _.',
  ),
});
export type RemoteRef = z.infer<typeof RemoteRef>;

const maxEntries = 500;
const notADuration = 'must be a duration in h, m or s, such as 24h, 1h30m or 10s, or else 0';

const Spec = z.object({
  backendRef: z
    .object({
      name: ObjectName.describe("The backend's name."),
      kind: z
        .enum(['ExternalBackend', 'ClusterExternalBackend'])
        .default('ExternalBackend')
        .describe("The backend's kind."),
    })
    .describe('The backend to read from.'),
  data: z
    .array(
      z.object({
        secretKey: z
          .string()
          .max(253)
          .regex(/^[-._a-zA-Z0-9]+$/)
          .describe('The key in the target.'),
        remoteRef: RemoteRef.describe('The value to put there.'),
      }),
    )
    .max(maxEntries)
    .optional()
    .describe('Single keys of the target. These win over dataFrom.'),
  dataFrom: z
    .array(z.object({ extract: RemoteRef.describe('A JSON object. Each field becomes a key.') }))
    .max(maxEntries)
    .optional()
    .describe('Many keys from one value. A later entry wins over an earlier one.'),
  refreshInterval: z
    .string()
    .max(64)
    .refine((text) => durationPattern.test(text), notADuration)
    // A pattern would do, but the server's refusal would be that pattern.
    .meta({
      'x-kubernetes-validations': [
        { rule: `self.matches('${durationPattern.source}')`, message: notADuration },
      ],
    })
    .default('1h0m0s')
    .describe(
      'How often to check for a change that no event told of, down to 10s. One that has an event ' +
        'arrives at once, whatever the interval. With 0, the target keeps the values of its first sync.',
    ),
  refreshPolicy: only('Periodic', 'the target follows its sources.'),
  target: z
    .object({
      name: ObjectName.optional().describe("The target's name. The default is this object's."),
      creationPolicy: only('Owner', 'the target is made for this object, and deleted with it.'),
      deletionPolicy: only('Retain', 'the target stays as it is when a remote key is deleted.'),
    })
    .prefault({})
    .describe('The object to keep in step.'),
});
export type SyncSpec = z.infer<typeof Spec>;

const SourceInUse = z.object({
  key: z.string().describe('The remote key, as the spec gives it.'),
  version: z.string().describe('The version that the target holds.'),
});
export type SourceInUse = z.infer<typeof SourceInUse>;

const common = {
  apiVersion: 'outrigger.dev/v1',
  namespaced: true,
  spec: Spec.describe('What to read, and where to put it.'),
  status: z.object({
    binding: z.object({ name: z.string().describe("The target's name.") }).describe('The target.'),
    sources: z.array(SourceInUse).describe('What the target was last made from.'),
    keys: z.int().describe('How many keys were put in the target.'),
    syncedGeneration: z.int().describe('The generation that the target was last made from.'),
  }),
  columns: [
    { name: 'Backend', type: 'string', jsonPath: '.spec.backendRef.name' },
    { name: 'Target', type: 'string', jsonPath: '.status.binding.name' },
    { name: 'Keys', type: 'integer', jsonPath: '.status.keys' },
    { name: 'Refresh', type: 'string', jsonPath: '.spec.refreshInterval', priority: 1 },
  ],
} as const;

export const ExternalSecret = defineKind({
  ...common,
  kind: 'ExternalSecret',
  plural: 'externalsecrets',
  shortNames: ['xs'],
  description: 'Keeps a Secret in step with values in a backend.',
});

export const ExternalConfigMap = defineKind({
  ...common,
  kind: 'ExternalConfigMap',
  plural: 'externalconfigmaps',
  shortNames: ['xcm'],
  description: 'Keeps a ConfigMap in step with values in a backend.',
});

export type SyncObject = ObjectOf<typeof ExternalSecret | typeof ExternalConfigMap>;
