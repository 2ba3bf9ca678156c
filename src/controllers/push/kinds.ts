import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../shared/index.ts';
import { choice, exactlyOne, ObjectName, optionalText, rules } from '../../shared/util/schemas.ts';
import { Metadata, Placement, Provisioning } from '../external/kinds/cluster.ts';
import { BackendRef, GeneratorRef, Rewrite } from '../external/kinds/entries.ts';
import { apiVersion, Duration, LabelSelector } from '../external/kinds/fields.ts';
import { SecretTemplate } from '../external/kinds/target.ts';

const BackendsRef = z
  .object({
    name: ObjectName.optional().describe("The backend's name."),
    labelSelector: LabelSelector.optional().describe('All backends with these labels.'),
    kind: BackendRef.shape.kind,
  })
  .meta(rules({ 'needs name or labelSelector': 'has(self.name) || has(self.labelSelector)' }));
export type BackendsRef = z.infer<typeof BackendsRef>;

const remoteKey = z.string().min(1).max(2048).describe('The name or path to write.');
const treatment = {
  metadata: z
    .looseObject({})
    .optional()
    .describe("A PushSecretMetadata, whose spec has the store's own settings."),
  conversionStrategy: choice(
    ['None', 'ReverseUnicode'],
    'ReverseUnicode turns _U002f_ in a key back into a slash.',
  ),
};

const DataEntry = z.object({
  match: z
    .object({
      secretKey: optionalText(253, 'The key to push. The default is the whole Secret.'),
      remoteRef: z
        .object({
          remoteKey,
          property: optionalText(1024, 'A field of the remote value. The others are kept.'),
        })
        .describe('Where it goes.'),
    })
    .describe('What goes where.'),
  ...treatment,
});

const DataToEntry = z
  .object({
    storeRef: BackendsRef.describe('Which of backendRefs this is for.'),
    match: z
      .object({ regexp: optionalText(1024, "In Go's syntax.") })
      .optional()
      .describe('The keys to push. The default is all.'),
    remoteKey: remoteKey.optional().describe('One remote key for all the keys, as JSON.'),
    rewrite: z
      .array(
        z
          .object({ regexp: Rewrite.shape.regexp, transform: Rewrite.shape.transform })
          .meta(rules(exactlyOne('regexp', 'transform'))),
      )
      .max(20)
      .optional()
      .describe('Makes a remote key of each name.'),
    ...treatment,
  })
  .meta(
    rules({
      'takes remoteKey or rewrite, not both':
        '!has(self.remoteKey) || !has(self.rewrite) || size(self.rewrite) == 0',
    }),
  );
export type DataToEntry = z.infer<typeof DataToEntry>;

export const PushSpec = z
  .object({
    backendRefs: z.array(BackendsRef).min(1).max(20).describe('The backends to write to.'),
    selector: z
      .object({
        secret: z
          .object({
            name: ObjectName.optional().describe("The Secret's name."),
            selector: LabelSelector.optional().describe('All Secrets with these labels.'),
          })
          .meta(rules({ 'needs name or selector': 'has(self.name) || has(self.selector)' }))
          .optional()
          .describe('Secrets in this namespace.'),
        generatorRef: GeneratorRef.optional().describe(
          'A generator. Its values are replaced only for a new force-sync annotation.',
        ),
      })
      .meta(rules(exactlyOne('secret', 'generatorRef')))
      .describe('What to push.'),
    data: z.array(DataEntry).max(500).optional().describe('Single keys. These win over dataTo.'),
    dataTo: z.array(DataToEntry).max(20).optional().describe('Many keys from each entry.'),
    template: SecretTemplate.optional().describe('Makes the Secret that is pushed.'),
    refreshInterval: Duration.default('1h0m0s').describe(
      'How often to check the remote keys. With 0, only an edit of this object pushes again.',
    ),
    updatePolicy: choice(['Replace', 'IfNotExists'], 'IfNotExists leaves a value that is there.'),
    deletionPolicy: choice(
      ['None', 'Delete'],
      'Delete removes what was pushed once its entry, its Secret or this object is gone.',
    ),
  })
  .meta({
    description: 'What to push, and where.',
    ...rules({
      'needs data or dataTo':
        'has(self.data) && size(self.data) > 0 || has(self.dataTo) && size(self.dataTo) > 0',
    }),
  });
export type PushSpec = z.infer<typeof PushSpec>;

const time = (description: string): z.ZodString =>
  z.string().meta({ format: 'date-time', description });

export const Pushed = z.object({
  backend: BackendRef.extend({
    kind: z.enum(['ExternalBackend', 'ClusterExternalBackend']).describe("The backend's kind."),
  }).describe('Its backend.'),
  key: z.string().describe('The remote key.'),
  property: z.string().optional().describe('The field, if not the whole value.'),
  location: z.string().describe('The key in full, with its store.'),
  version: z.string().optional().describe('The version that was last pushed.'),
  since: time('When it was last written or taken over. Absent if someone else owns it.').optional(),
  renewal: z.string().optional().describe('The force-sync that made a generated value.'),
});
export type Pushed = z.infer<typeof Pushed>;

const Status = z.object({
  owner: z.string().describe("The owner's name in the tags of its remote keys."),
  pushed: z.array(Pushed).describe('The remote keys of the spec, and those yet to be deleted.'),
  deletionTicket: z.int().describe("Set while deletions wait at the cluster's cap."),
  seenForceSyncs: z.array(z.string()).describe('Digests of the force-sync values already seen.'),
  syncedResourceVersion: z.string().describe('The version of this object that was pushed.'),
  inputs: z.string().describe('A keyed digest of what a template with salts or times was given.'),
  recentWrites: z
    .object({ count: z.int().describe('How many.'), since: time('When the first was.') })
    .describe('The latest pushes, to notice a loop.'),
});
export const PushStatus = Status.partial();
export type PushStatus = z.infer<typeof PushStatus>;

export const PushSecret = defineKind({
  apiVersion,
  kind: 'PushSecret',
  plural: 'pushsecrets',
  shortNames: ['xps'],
  description: 'Keeps keys in a backend in step with a Secret.',
  spec: PushSpec,
  status: Status,
  columns: [{ name: 'Secret', type: 'string', jsonPath: '.spec.selector.secret.name' }],
});
export type PushObject = ObjectOf<typeof PushSecret>;

export const ClusterPushSecret = defineKind({
  apiVersion,
  kind: 'ClusterPushSecret',
  plural: 'clusterpushsecrets',
  shortNames: ['cxps'],
  namespaced: false,
  description: 'Keeps a PushSecret in each of many namespaces.',
  spec: Placement.pick({ namespaceSelectors: true, refreshTime: true })
    .extend({
      pushSecretSpec: PushSpec.describe('The spec of the PushSecrets.'),
      pushSecretName: ObjectName.optional().describe("Their name. The default is this object's."),
      pushSecretMetadata: Metadata,
    })
    .describe('What to put in which namespaces.'),
  status: Provisioning.pick({ provisionedNamespaces: true, failedNamespaces: true }).extend({
    pushSecretName: z.string().describe('The name of the object in each namespace.'),
  }),
});
