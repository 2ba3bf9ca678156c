// The entries of `data` and `dataFrom`.
import * as z from 'zod';
import { generators } from '../../../generators/index.ts';
import {
  choice,
  DataKey,
  exactlyOne,
  flag,
  ObjectName,
  optionalText,
  rules,
  Texts,
} from '../../../shared/util/schemas.ts';

export const BackendRef = z.object({
  name: ObjectName.describe("The backend's name."),
  kind: choice(['ExternalBackend', 'ClusterExternalBackend'], "The backend's kind."),
});
export type BackendRef = z.infer<typeof BackendRef>;

export const BackendSelector = z.object({
  matchLabels: Texts.meta({ minProperties: 1, description: 'Labels that the backend must have.' }),
  kind: BackendRef.shape.kind,
});
export type BackendSelector = z.infer<typeof BackendSelector>;

const KeyRef = z
  .object({
    apiVersion: z.string().min(1).max(317).describe("The object's API version."),
    kind: z.string().min(1).max(63).describe('Its kind, which the app must allow.'),
    name: ObjectName.describe('Its name.'),
    fieldPath: optionalText(
      512,
      "The field, such as status.secrets[0].arn or data['db.arn']. The default is Crossplane's external name.",
    ),
  })
  .meta(rules({ 'may not name a Secret': "self.apiVersion != 'v1' || self.kind != 'Secret'" }));
export type KeyRef = z.infer<typeof KeyRef>;

export const generatorKindField = (all: readonly { kind: string }[]): z.ZodType<string, string> =>
  z.enum([...all.map(({ kind }) => kind), 'ClusterGenerator']).describe("The generator's kind.");
export const GeneratorKindField = generatorKindField(generators);

export const GeneratorRef = z.object({
  apiVersion: optionalText(256, 'Ignored: generators are in outrigger.dev.'),
  kind: GeneratorKindField,
  name: ObjectName.describe("The generator's name."),
});
export type GeneratorRef = z.infer<typeof GeneratorRef>;

export const DecodingStrategy = choice(
  ['None', 'Base64', 'Base64URL', 'Auto'],
  'How to decode a value. Auto decodes whatever could be base64, such as 1234.',
);
export type DecodingStrategy = z.infer<typeof DecodingStrategy>;

const Treatment = z.object({
  conversionStrategy: choice(
    ['Default', 'Unicode', 'Env'],
    'How a remote name becomes a key. db/pass-word gives db_pass-word, db_U002f_pass-word or DB_PASS_WORD.',
  ),
  decodingStrategy: DecodingStrategy,
  nullBytePolicy: choice(['Ignore', 'Fail'], 'What to do about a value that holds a NUL byte.'),
});
export type Treatment = z.infer<typeof Treatment>;

const RemoteRef = z
  .object({
    key: z.string().min(1).max(2048).optional().describe('The name, path or ARN of the value.'),
    keyRef: KeyRef.optional().describe(
      'Takes the key from a field of an object in this namespace.',
    ),
    property: optionalText(
      1024,
      'A field of a JSON value: its exact name, or else a gjson path such as db.hosts.0.',
    ),
    version: optionalText(
      256,
      'Secrets Manager: a staging label, or uuid/ and a version id. Parameter Store: a number or ' +
        'a label. Vault: a number. The default is the current value.',
    ),
    metadataPolicy: choice(
      ['None', 'Fetch'],
      'Fetch reads the tags, as JSON, in place of the value.',
    ),
    ...Treatment.shape,
  })
  .meta(rules(exactlyOne('key', 'keyRef')));
export type RemoteRef = z.infer<typeof RemoteRef>;

const Find = z
  .object({
    path: optionalText(512, 'A folder or, in Secrets Manager, the start of the names.'),
    name: z
      .object({ regexp: optionalText(1024, "In Go's syntax. It may match any part of the name.") })
      .optional()
      .describe('What the full name must match.'),
    tags: Texts.optional().meta({ maxProperties: 20, description: 'Tags that a match must have.' }),
    ...Treatment.shape,
  })
  .meta(
    rules({ 'needs path, name or tags': 'has(self.path) || has(self.name) || has(self.tags)' }),
  );
export type Find = z.infer<typeof Find>;

const Merge = z
  .object({
    strategy: choice(['Extract', 'JSON'], 'Extract makes a key of each field. JSON adds one key.'),
    into: optionalText(253, 'The key that the strategy JSON adds.'),
    priority: z.array(z.string()).optional().describe('Keys to merge last, in order.'),
    priorityPolicy: choice(['Strict', 'IgnoreNotFound'], 'Whether those keys must exist.'),
    conflictPolicy: choice(['Error', 'Ignore'], 'Whether two values may have the same field.'),
  })
  .meta(
    rules({
      'the strategy JSON needs into':
        "self.strategy != 'JSON' || has(self.into) && self.into != ''",
    }),
  );
export type Merge = z.infer<typeof Merge>;

export const Rewrite = z
  .object({
    regexp: z
      .object({
        source: z.string().max(1024).describe("A regular expression, in Go's syntax."),
        target: z.string().max(1024).describe('What replaces each match. ${1} is the first group.'),
      })
      .optional()
      .describe('Replaces parts of each key.'),
    transform: z
      .object({ template: z.string().describe('A template, with the key as .value.') })
      .optional()
      .describe('Replaces each key.'),
    merge: Merge.optional().describe('Merges values that are JSON objects.'),
  })
  .meta(rules(exactlyOne('regexp', 'transform', 'merge')));
export type Rewrite = z.infer<typeof Rewrite>;

const storeRef = BackendRef.describe('A backend to use in place of spec.backendRef.');
const optional = flag(
  'Skips the entry while its source is missing, and lists it in status.missing.',
);
const sourceDescription = 'Where this entry comes from.';

export const DataEntry = z.object({
  secretKey: DataKey.describe('The key in the target.'),
  remoteRef: RemoteRef.describe('The value to put there.'),
  sourceRef: z.object({ storeRef }).optional().describe(sourceDescription),
  optional,
});
export type DataEntry = z.infer<typeof DataEntry>;

export const DataFromEntry = z
  .object({
    extract: RemoteRef.optional().describe(
      'A JSON object, whose fields become keys. Or a folder, if the key ends in a slash.',
    ),
    find: Find.optional().describe('A search. Each match becomes a key, under its full name.'),
    sourceRef: z
      .object({
        storeRef: storeRef.optional(),
        generatorRef: GeneratorRef.optional().describe(
          'A generator in the same namespace, or a ClusterGenerator.',
        ),
      })
      .meta(rules(exactlyOne('storeRef', 'generatorRef')))
      .optional()
      .describe(sourceDescription),
    rewrite: z.array(Rewrite).max(20).optional().describe('Changes to the keys, in order.'),
    optional,
  })
  .meta(
    rules({
      'needs exactly one of: extract, find, sourceRef.generatorRef':
        '[has(self.extract), has(self.find), has(self.sourceRef) && has(self.sourceRef.generatorRef)].exists_one(x, x)',
    }),
  );
export type DataFromEntry = z.infer<typeof DataFromEntry>;
