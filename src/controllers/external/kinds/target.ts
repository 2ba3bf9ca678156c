import * as z from 'zod';
import {
  choice,
  DataKey,
  flag,
  ObjectName,
  optionalText,
  rules,
  Texts,
} from '../../../shared/util/schemas.ts';
import { DecodingStrategy } from './entries.ts';

/** Kubernetes fills the one with a ServiceAccount's token, and logs in the bearer of the other. */
export const refusedTypes = [
  'kubernetes.io/service-account-token',
  'bootstrap.kubernetes.io/token',
];

const TemplateRef = z.object({
  name: ObjectName.describe("The object's name."),
  items: z
    .array(
      z.object({
        key: DataKey.describe('The key that holds a template.'),
        templateAs: choice(
          ['Values', 'KeysAndValues'],
          "Values: the output is that key's value. KeysAndValues: it is a YAML map.",
        ),
      }),
    )
    .max(500)
    .describe('The templates to use.'),
});

const parts = ['Data', 'Annotations', 'Labels', 'data', 'annotations', 'labels'] as const;

const sourceRules = rules({
  'needs configMap, secret or literal':
    'has(self.configMap) || has(self.secret) || has(self.literal)',
});

const TemplateFrom = z
  .object({
    configMap: TemplateRef.optional().describe('Templates from a ConfigMap.'),
    secret: TemplateRef.optional().describe('Templates from a Secret.'),
    literal: z.string().optional().describe('A template whose output is a YAML map.'),
    target: choice(parts, 'Where the output goes.'),
    valuesDecodingStrategy: DecodingStrategy,
  })
  .meta(sourceRules);

const TemplateFromWithPath = TemplateFrom.extend({
  target: z
    .string()
    .max(253)
    .regex(
      /^[^\s."[\]]+(\.[^\s."[\]]+|\[\d+\])*$/,
      'must be Data, Labels, Annotations, or a path such as spec.rules[0].from',
    )
    .prefault('Data')
    .describe('Data, Labels, Annotations or, with a manifest, a path.'),
}).meta(sourceRules);
export type TemplateFrom = z.infer<typeof TemplateFromWithPath>;

const ConfigMapTemplate = z.object({
  engineVersion: choice(['v2'], "Go's text/template, with sprig."),
  metadata: z
    .object({
      labels: Texts.optional().describe('Labels. Their values are templates.'),
      annotations: Texts.optional().describe('Annotations. Their values are templates.'),
      finalizers: z.array(z.string()).optional().describe('Finalizers.'),
    })
    .optional()
    .describe("The target's metadata."),
  mergePolicy: choice(['Replace', 'Merge'], "Merge keeps the fetched keys beside the template's."),
  data: Texts.optional().describe('A template for each key. These win over templateFrom.'),
  templateFrom: z.array(TemplateFrom).max(100).optional().describe('More templates, in order.'),
});

export const SecretTemplate = ConfigMapTemplate.extend({
  type: optionalText(253, "The Secret's type. The default is Opaque.").meta(
    rules({
      'a Secret of this type would give access to the cluster': `!(self in ${JSON.stringify(refusedTypes)})`,
    }),
  ),
});

const TargetTemplate = SecretTemplate.extend({
  templateFrom: z
    .array(TemplateFromWithPath)
    .max(100)
    .optional()
    .describe('More templates, in order.'),
});
export type Template = z.infer<typeof TargetTemplate>;

const Manifest = z.object({
  apiVersion: z.string().min(1).max(317).describe('Its API version.'),
  kind: z.string().min(1).max(63).describe('Its kind.'),
});

const common = {
  name: ObjectName.optional().describe("The target's name. The default is this object's."),
  creationPolicy: choice(
    ['Owner', 'Orphan', 'Merge', 'CreateOrMerge', 'None'],
    'Owner: the target is made, and deleted with this object. Orphan: it is made, and outlives it. ' +
      'Merge: keys go into an existing target. CreateOrMerge: like Merge, but it is made if missing. None: no write.',
  ),
  deletionPolicy: choice(
    ['Retain', 'Delete', 'Merge'],
    'When a remote key is gone. Retain: an error, and the target stays. Merge: its keys leave ' +
      'the target. Delete: the same, and the target is deleted with the last key.',
  ),
  immutable: flag('Makes the target immutable. It is then never written again.'),
};

const policyRules = {
  'deletionPolicy Delete needs creationPolicy Owner':
    "self.deletionPolicy != 'Delete' || self.creationPolicy == 'Owner'",
  'deletionPolicy Merge needs a target, which creationPolicy None does not write':
    "self.deletionPolicy != 'Merge' || self.creationPolicy != 'None'",
};
const hasFields = `has(self.manifest) && !(self.manifest.apiVersion == 'v1' && self.manifest.kind in ['Secret', 'ConfigMap'])`;
const templateDescription = 'How to make the target from the fetched keys.';

export const SecretTarget = z
  .object({
    ...common,
    manifest: Manifest.optional().describe('A kind to write in place of a Secret.'),
    template: TargetTemplate.optional().describe(templateDescription),
  })
  .meta(
    rules({
      ...policyRules,
      'templateFrom[].target is Data, Labels or Annotations for a Secret or a ConfigMap': `${hasFields} || !has(self.template) || !has(self.template.templateFrom) || self.template.templateFrom.all(e, e.target in ${JSON.stringify(parts)})`,
      'only a Secret or a ConfigMap can be immutable: use refreshPolicy CreatedOnce': `!(${hasFields}) || !has(self.immutable) || !self.immutable`,
    }),
  );

export const ConfigMapTarget = z
  .object({
    ...common,
    // Left undeclared, it would be dropped, and the values would go to another object than was meant.
    manifest: Manifest.optional().describe('Not supported.'),
    template: ConfigMapTemplate.optional().describe(templateDescription),
  })
  .meta(rules({ ...policyRules, 'manifest needs an ExternalSecret': '!has(self.manifest)' }));
