import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { choice, rules } from '../../../shared/util/schemas.ts';
import { BackendRef, BackendSelector, DataEntry, DataFromEntry } from './entries.ts';
import { apiVersion, Duration } from './fields.ts';
import { CredentialStatus } from './generator-state.ts';
import { ConfigMapTarget, SecretTarget } from './target.ts';

const maxEntries = 500;
/** Beyond this the rule would cost more than the server allows, so the controller checks. */
const mostKeysCompared = 200;

const SyncWindows = z.object({
  kind: z.enum(['allow', 'deny']).describe('Whether refreshes happen in the windows, or outside.'),
  windows: z
    .array(
      z.object({
        schedule: z
          .string()
          .max(128)
          .regex(
            /^(@(yearly|annually|monthly|weekly|daily|midnight|hourly)|[^ :]+( +[^ :]+){4})$/,
            'must be five fields of cron, or a word such as @daily',
          )
          .describe('When it opens: five fields of cron, in UTC.'),
        duration: Duration.describe('How long it stays open.'),
      }),
    )
    .min(1)
    .max(50)
    .describe('The windows.'),
});
export type SyncWindows = z.infer<typeof SyncWindows>;

const common = {
  backendRef: BackendRef.optional().describe('The backend to read from.'),
  backendSelector: BackendSelector.optional().describe(
    'Picks the backend by labels. The first match by name is used until it stops matching.',
  ),
  data: z
    .array(DataEntry)
    .max(maxEntries)
    .optional()
    .describe('Single keys of the target. These win over dataFrom.'),
  dataFrom: z
    .array(DataFromEntry)
    .max(maxEntries)
    .optional()
    .describe('Many keys from each entry. A later entry wins over an earlier one.'),
  refreshInterval: Duration.default('1h0m0s').describe(
    'How often to check the sources for changes, at least 10s. A change that sends an event ' +
      'arrives at once. Any value but the default also renews generated values that often. ' +
      'With 0, the target keeps its first values.',
  ),
  refreshPolicy: choice(
    ['Periodic', 'OnChange', 'CreatedOnce'],
    'When to update the target. Periodic: when a source or this object changes. ' +
      'OnChange: when this object changes. CreatedOnce: never.',
  ),
  syncWindows: SyncWindows.optional().describe('When the target may take new values.'),
};

const specMeta = {
  description: 'What to read, and where to put it.',
  ...rules({
    'needs data or dataFrom':
      'has(self.data) && size(self.data) > 0 || has(self.dataFrom) && size(self.dataFrom) > 0',
    'takes backendRef or backendSelector, not both':
      '!has(self.backendRef) || !has(self.backendSelector)',
    'needs backendRef or backendSelector, unless each entry has a sourceRef':
      'has(self.backendRef) || has(self.backendSelector) || (!has(self.data) || self.data.all(e, has(e.sourceRef))) && ' +
      '(!has(self.dataFrom) || self.dataFrom.all(e, has(e.sourceRef)))',
    'two entries of data have the same secretKey':
      `!has(self.data) || self.target.deletionPolicy != 'Retain' || size(self.data) > ${mostKeysCompared} || ` +
      // The server prices a look into a map far below a comparison of two strings.
      'self.data.all(a, [{a.secretKey: 0}].all(one, self.data.exists_one(b, b.secretKey in one)))',
  }),
};
const targetDescription = 'The object to write.';

export const SecretSpec = z
  .object({ ...common, target: SecretTarget.prefault({}).describe(targetDescription) })
  .meta(specMeta);

export const ConfigMapSpec = z
  .object({ ...common, target: ConfigMapTarget.prefault({}).describe(targetDescription) })
  .meta(specMeta);

export type SyncSpec = z.infer<typeof SecretSpec>;

const Withheld = z.object({
  reason: z
    .enum(['Held', 'Delayed', 'Stopped'])
    .describe("A hold, the cluster's delay or wave, or a failure in a wave."),
  message: z.string().describe('The explanation.'),
  waiting: z
    .object({
      version: z.string().describe('As the backend shows it, or `missing` for a deletion.'),
      revision: z.string().describe('A unique id of that version.'),
    })
    .optional()
    .describe('The latest version, if the target lacks it.'),
  until: z.string().meta({ format: 'date-time', description: 'When a delay ends.' }).optional(),
});

const SourceInUse = z.object({
  key: z.string().describe('The remote key.'),
  version: z.string().optional().describe('The version that the target holds, if there are any.'),
  foundBy: z.string().optional().describe('The entry whose search found it.'),
  location: z.string().optional().describe('The key in full, with its backend.'),
  track: z
    .string()
    .optional()
    .describe('The stage or label that is followed, if not the current value.'),
  revision: z.string().optional().describe('A unique id of the version, even across re-creation.'),
  since: z
    .string()
    .meta({ format: 'date-time', description: 'When the target got that version.' })
    .optional(),
  withheld: Withheld.optional().describe('Why newer versions do not arrive at present.'),
});
export type SourceInUse = z.infer<typeof SourceInUse>;

const MissingSource = z.object({
  entry: z.string().describe('The entry, such as spec.data[0].'),
  source: z.string().describe('What it names.'),
});
export type MissingSource = z.infer<typeof MissingSource>;

const Status = z.object({
  selectedBackend: BackendRef.extend({
    kind: z.enum(['ExternalBackend', 'ClusterExternalBackend']).describe("The backend's kind."),
  }).describe('The backend that backendSelector has picked, and the target was made from.'),
  binding: z
    .object({
      name: z.string().describe("The target's name."),
      apiVersion: z.string().optional().describe('The API version of target.manifest.'),
      kind: z.string().optional().describe('The API version of target.manifest.'),
    })
    .describe('The target.'),
  keys: z.int().describe('How many keys were put in the target.'),
  sources: z.array(SourceInUse).describe('What the target was last made from.'),
  missing: z.array(MissingSource).describe('The entries that were skipped.'),
  warnings: z.array(z.string()).describe('Likely mistakes that did not stop the sync.'),
  refreshTime: z.string().meta({
    format: 'date-time',
    description: 'When the target was last made from something new. A check does not move it.',
  }),
  generatedTime: z
    .string()
    .meta({ format: 'date-time', description: 'When the generated values were made.' }),
  generatedValues: z.int().describe('How many generated values the target was made with.'),
  credentials: z.array(CredentialStatus).describe('The issued credentials that the target holds.'),
  seenForceSyncs: z
    .array(z.string())
    .describe('While generated values are missing: digests of the force-sync values already seen.'),
  driftTime: z
    .string()
    .meta({ format: 'date-time', description: 'When an orphan was found edited or deleted.' }),
  adoptedTime: z.string().meta({
    format: 'date-time',
    description: 'When the target was adopted, if its salts and times stay until the next refresh.',
  }),
  deletionTicket: z.int().describe("Set while a deletion waits at the cluster's cap."),
  syncedResourceVersion: z
    .string()
    .describe("Identifies this object's generation, labels and annotations at the last sync."),
  inputs: z.string().describe("A digest of the names and versions of the target's inputs."),
});
export const SyncStatus = Status.partial();
export type SyncStatus = z.infer<typeof SyncStatus>;

const commonToKinds = {
  apiVersion,
  status: Status,
  columns: [
    { name: 'Backend', type: 'string', jsonPath: '.spec.backendRef.name' },
    { name: 'Target', type: 'string', jsonPath: '.status.binding.name' },
    { name: 'Keys', type: 'integer', jsonPath: '.status.keys' },
    { name: 'Expires', type: 'string', jsonPath: '.status.credentials[0].expiresAt', priority: 1 },
    { name: 'Selected', type: 'string', jsonPath: '.status.selectedBackend.name', priority: 1 },
    { name: 'Refresh', type: 'string', jsonPath: '.spec.refreshInterval', priority: 1 },
  ],
} as const;

export const ExternalSecret = defineKind({
  ...commonToKinds,
  spec: SecretSpec,
  kind: 'ExternalSecret',
  plural: 'externalsecrets',
  shortNames: ['xs'],
  description: 'Keeps a Secret in step with values in a backend.',
});

export const ExternalConfigMap = defineKind({
  ...commonToKinds,
  spec: ConfigMapSpec,
  kind: 'ExternalConfigMap',
  plural: 'externalconfigmaps',
  shortNames: ['xcm'],
  description: 'Keeps a ConfigMap in step with values in a backend.',
});

export type SyncKind = typeof ExternalSecret | typeof ExternalConfigMap;
export type SyncObject = Omit<ObjectOf<SyncKind>, 'spec'> & { spec: SyncSpec };
