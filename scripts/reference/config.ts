// The reference of outrigger.yaml, the constructs' props and the standalone config.
import * as z from 'zod';
import { Config } from '../../cdk/app/config.ts';
import { chartValues } from './chart-values.ts';
import { propsOf, summaryOf } from './construct-props.ts';
import { settingTable, type Setting } from './setting-table.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const cluster = 'clusters.NAME.';

export function configPages(): Record<string, string> {
  const fields = configFields();
  const parts = [
    '# Configuration',
    'This page lists every field of `outrigger.yaml`, of the CDK constructs, and of the config of a standalone process. ' +
      '[The first cluster on AWS](../start/aws.md) shows a whole file, and [Deploying](deployment.md) explains what a deployment makes.',
    '## outrigger.yaml',
    settingTable('Field', without(fields, cluster, 'waves.', 'eventEndpoint.')),
    '### Clusters',
    'Each entry under `clusters` has these fields.',
    settingTable('Field', under(fields, cluster)),
    '### Waves',
    '`waves` has these fields. [Waves](waves.md) explains when a version moves on, and when it stops.',
    settingTable('Field', under(fields, 'waves.')),
    '### Event endpoint',
    '`eventEndpoint` has these fields. See [the event endpoint](deployment.md#the-event-endpoint).',
    settingTable('Field', under(fields, 'eventEndpoint.')),
    '## Grants',
    `${summaryOf('GrantProps')} [Backends](backends.md#grants) explains how grants are checked.`,
    settingTable('Field', propsOf('GrantProps')),
    ...constructSections(),
    '## Standalone',
    "The file of `outrigger run --config` and the chart's value `standalone` have these fields. See [Standalone](hosts.md#standalone).",
    settingTable(
      'Field',
      under(
        chartValues().flatMap(({ members }) => members),
        'standalone.',
      ),
    ),
  ];
  return { 'docs/reference/config.md': `${parts.join('\n\n')}\n` };
}

const constructSections = (): string[] => [
  '## CDK constructs',
  'Import the constructs from `outrigger/cdk`. See [In your own CDK app](deployment.md#in-your-own-cdk-app).',
  '### Cell',
  'The prop `waves` has [the same fields as in the file](#waves).',
  settingTable('Prop', without(propsOf('CellProps'), 'waves.')),
  '### addCluster',
  '`cell.addCluster(name, props)` takes these props.',
  settingTable('Prop', propsOf('ClusterProps')),
  '`addCluster` returns these fields.',
  settingTable(
    'Field',
    propsOf('RegisteredCluster').map((each) => ({ ...each, fallback: '' })),
  ),
  '### Spoke',
  settingTable('Prop', propsOf('SpokeProps')),
  '### EventEndpoint',
  settingTable('Prop', propsOf('EventEndpointProps')),
];

const under = (all: readonly Setting[], prefix: string): Setting[] =>
  all
    .filter(({ name }) => name.startsWith(prefix))
    .map((each) => ({ ...each, name: each.name.slice(prefix.length) }));

const without = (all: readonly Setting[], ...prefixes: string[]): Setting[] =>
  all.filter(({ name }) => !prefixes.some((prefix) => name.startsWith(prefix)));

/** A field that the schema does not describe has the words of the prop that it becomes. */
function configFields(): Setting[] {
  const props = [
    ...propsOf('CellProps'),
    ...propsOf('ClusterProps', cluster),
    ...propsOf('EventEndpointProps', 'eventEndpoint.'),
  ];
  const fields = fieldsIn(z.toJSONSchema(Config, { io: 'input' }), '');
  return without(fields, `${cluster}grants[]`).map((field) =>
    field.meaning ? field : (props.find(({ name }) => name === field.name) ?? field),
  );
}

function fieldsIn(schema: Schema, path: string): Setting[] {
  const { items, additionalProperties: entry, properties, required = [] } = schema;
  if (isSchema(items)) return fieldsIn(items, `${path}[]`);
  if (!properties) return isSchema(entry) ? fieldsIn(entry, `${path}.NAME`) : [];
  return Object.entries(properties).flatMap(([key, field]) => {
    if (!isSchema(field)) return [];
    const name = path ? `${path}.${key}` : key;
    const { description = '', defaultValue } = field;
    const unset = required.includes(key) ? 'required' : '';
    const fallback = typeof defaultValue === 'string' ? defaultValue : unset;
    return [
      { name, type: typeOf(field), fallback, meaning: description },
      ...fieldsIn(field, name),
    ];
  });
}

const isSchema = (value: Schema['items']): value is Schema =>
  typeof value === 'object' && !Array.isArray(value);

const typeOf = ({ type, items }: Schema): string =>
  isSchema(items) ? `list of ${typeOf(items)}` : String(type);
