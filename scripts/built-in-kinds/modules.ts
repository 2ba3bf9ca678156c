import { posix } from 'node:path';
import * as z from 'zod';
import { groupOf } from '../../src/shared/kube/kind.ts';
import type { Topology } from '../../src/shared/kube/shape.ts';
import type { Get } from '../../src/tools/generate/api-server.ts';
import { Declarations, type KindSchema } from '../../src/tools/generate/declarations.ts';
import { withNames } from '../../src/tools/generate/names.ts';
import { SchemasByName, type Schema } from '../../src/tools/generate/schema.ts';
import { shapesModule } from './shapes.ts';
import { sortedBy } from '../../src/tools/generate/source-text.ts';

const Groups = z.object({
  groups: z.array(
    z.object({ name: z.string(), preferredVersion: z.object({ groupVersion: z.string() }) }),
  ),
});
const Resources = z.object({
  resources: z.array(
    z.object({
      name: z.string(),
      kind: z.string(),
      namespaced: z.boolean(),
      verbs: z.array(z.string()),
    }),
  ),
});
const Document = z.object({
  components: z.object({ schemas: z.record(z.string(), z.custom<Topology>()) }),
});

/** Go types that are written as something other than their fields. */
const wireTypes = new Map([
  ['CustomResourceSubresourceStatus', '{ [key: string]: never }'],
  ['IntOrString', 'number | string'],
  ['JSON', 'unknown'],
  ['JSONSchemaPropsOrArray', 'JSONSchemaProps | JSONSchemaProps[]'],
  ['JSONSchemaPropsOrBool', 'JSONSchemaProps | boolean'],
  ['JSONSchemaPropsOrStringArray', 'JSONSchemaProps | string[]'],
  ['MicroTime', 'string'],
  ['ObjectMeta', 'Partial<ObjectMeta>'],
  ['Quantity', 'string | number'],
  ['RawExtension', '{ [key: string]: unknown }'],
  ['Time', 'string'],
]);

/** The server sends these as null when they are empty, which its schemas do not say. */
export const nullWhenEmpty = [
  'ClusterRole.rules',
  'CSINodeSpec.drivers',
  'CustomResourceDefinitionStatus.conditions',
  'EndpointSlice.endpoints',
  'EndpointSlice.ports',
  'Event.deprecatedFirstTimestamp',
  'Event.deprecatedLastTimestamp',
  'Event.eventTime',
  'Event.firstTimestamp',
  'Event.lastTimestamp',
  'HorizontalPodAutoscalerStatus.currentMetrics',
  'PodCondition.lastProbeTime',
  'ProjectedVolumeSource.sources',
  'Role.rules',
];

interface BuiltInKind extends KindSchema {
  /** Of its schema, such as `io.k8s.api.apps.v1.Deployment`. */
  id: string;
}

/** By file name, a module for each API group with its stable kinds that can be watched, and their shapes. */
export async function builtInModules(get: Get): Promise<Map<string, string>> {
  const { groups } = Groups.parse(await get('/apis'));
  const apiVersions = groups
    .filter(({ name }) => !name.includes('.') || name.endsWith('.k8s.io'))
    .map(({ preferredVersion }) => preferredVersion.groupVersion)
    .filter((apiVersion) => /\/v\d+$/.test(apiVersion));
  const schemas = new Map<string, Schema>();
  const topologies = new Map<string, Topology>();
  const kinds: BuiltInKind[] = [];
  for (const apiVersion of ['v1', ...apiVersions]) {
    kinds.push(...(await readGroup(get, apiVersion, schemas, topologies)));
  }
  const nameOf = (id: string): string => {
    const kind = kinds.find((each) => each.id === id);
    return kind ? `${kind.apiVersion} ${kind.kind}` : `${partsOf(id).group}.${partsOf(id).name}`;
  };
  const ids = kinds.map(({ id }) => id);
  const modules = modulesOf(withNames(sortedBy(kinds, ({ kind }) => kind)), schemas);
  return modules.set('shapes.ts', shapesModule(ids, topologies, nameOf));
}

async function readGroup(
  get: Get,
  apiVersion: string,
  schemas: Map<string, Schema>,
  topologies: Map<string, Topology>,
): Promise<BuiltInKind[]> {
  const path = `${groupOf({ apiVersion }) ? '/apis' : '/api'}/${apiVersion}`;
  const { resources } = Resources.parse(await get(path));
  const { components } = Document.parse(await get(`/openapi/v3${path}`));
  const parsed = SchemasByName.parse(components.schemas);
  for (const [id, schema] of parsed) schemas.set(id, corrected(id, schema));
  for (const [id, topology] of Object.entries(components.schemas)) topologies.set(id, topology);
  return resources
    .filter(({ verbs }) => verbs.includes('list') && verbs.includes('watch'))
    .map(({ name: plural, kind, namespaced }) => {
      const id = parsed.keys().find((each) => partsOf(each).name === kind) ?? kind;
      return { id, apiVersion, kind, plural, namespaced, schema: schemaOf(id, schemas) };
    });
}

/** Without the descriptions, which are Kubernetes's text, and the defaults, which are Go's zeros. */
function corrected(id: string, schema: Schema): Schema {
  const fields = [...(schema.properties ?? [])].map(([name, field]): [string, Schema] => {
    const nullable = nullWhenEmpty.includes(`${partsOf(id).name}.${name}`);
    return [name, { ...field, description: undefined, default: undefined, nullable }];
  });
  return { ...schema, description: undefined, properties: new Map(fields) };
}

function modulesOf(
  kinds: readonly (BuiltInKind & { name: string })[],
  schemas: ReadonlyMap<string, Schema>,
): Map<string, string> {
  const modules = new Map<string, { declarations: Declarations; used: Set<string> }>();
  const nested = new Set<string>();

  const declarationsOf = (group: string): Declarations => {
    const used = new Set<string>();
    const module = modules.get(group) ?? {
      used,
      declarations: new Declarations(({ $ref, allOf }) => {
        const id = ($ref ?? allOf?.[0]?.$ref)?.split('/').at(-1);
        if (id === undefined) return undefined;
        const { name } = partsOf(id);
        if (wireTypes.has(name)) return wireTypes.get(name);
        used.add(id);
        // A kind inside another, as a claim in a StatefulSet, need not say what it is.
        if (kinds.some((kind) => kind.id === id)) return `Partial<${name}>`;
        nested.add(id);
        return name;
      }),
    };
    modules.set(group, module);
    return module.declarations;
  };

  for (const [group, members] of Map.groupBy(kinds, ({ id }) => partsOf(id).group)) {
    declarationsOf(group).addKinds(members);
  }
  // The set grows as it is walked.
  for (const id of nested) {
    declarationsOf(partsOf(id).group).addObject(partsOf(id).name, schemaOf(id, schemas));
  }
  return new Map(
    modules
      .entries()
      .map(([group, { declarations, used }]) => [fileOf(group), source(group, declarations, used)]),
  );
}

/** The names of all other API groups end in `.k8s.io`. */
const oldestGroups = ['meta', 'core', 'apps', 'autoscaling', 'batch', 'policy'];

const fileOf = (group: string): string =>
  `${oldestGroups.includes(group) ? '' : 'k8s.io/'}${group}.ts`;

function source(group: string, { list }: Declarations, used: ReadonlySet<string>): string {
  const named = (names: string, file: string): string =>
    `{ ${names} } from '${posix.relative(posix.dirname(fileOf(group)), file).replace(/^(?!\.)/, './')}';`;
  const foreign = [...used]
    .sort()
    .flatMap((id) => (partsOf(id).group === group ? [] : partsOf(id)));
  const imports = [...Map.groupBy(foreign, (type) => type.group)].map(
    ([from, types]) =>
      `import type ${named(types.map(({ name }) => name).join(', '), fileOf(from))}`,
  );
  const kit = [
    `import ${named('existingKind', '../kind.ts')}`,
    `import type ${named('ObjectMeta', '../objects.ts')}`,
  ];
  return [
    '// Generated from the API server: see docs/reference/kinds.md. Do not edit.',
    ...(group === 'meta' ? [] : kit),
    ...imports,
    '',
    ...list,
  ].join('\n');
}

/** An id ends in the Go package of its group, a version and a name. */
function partsOf(id: string): { group: string; name: string } {
  const [group = '', , name = ''] = id.split('.').slice(-3);
  return { group, name };
}

function schemaOf(id: string, schemas: ReadonlyMap<string, Schema>): Schema {
  const schema = schemas.get(id);
  if (!schema) throw new Error(`The API server has no schema for ${id}.`);
  return schema;
}
