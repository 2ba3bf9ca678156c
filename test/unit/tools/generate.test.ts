import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import ts from 'typescript';
import { parse, stringify } from 'yaml';
import { freePort } from '../../../src/local/ports.ts';
import { kindsModule } from '../../../src/tools/generate/declarations.ts';
import { crdsInText, crdsInFiles } from '../../../src/tools/generate/manifests.ts';
import { chosenKinds, parseChoice } from '../../../src/tools/generate/selection.ts';
import { generate } from '../../support/generate.ts';

const gadgetFile = 'test/fixtures/crds/gadgets.yaml';
const gadgets = readFileSync(gadgetFile, 'utf8');

// Inside the package, so that a generated module finds `outrigger`.
mkdirSync('.outrigger/test', { recursive: true });
const scratch = mkdtempSync('.outrigger/test/generate-');
afterAll(() => rmSync(scratch, { recursive: true }));

function write(name, content) {
  const file = join(scratch, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

const moduleOf = (text, ...choices) =>
  kindsModule(chosenKinds(crdsInText('in.yaml', text), choices.map(parseChoice)));

const kindsIn = (source) =>
  [...source.matchAll(/^export const (\w+) .*\n.*'(.*)'/gm)].map(([, name, at]) => `${name} ${at}`);

function crd(kind, group, { schema = { type: 'object' }, versions = [{ name: 'v1' }] } = {}) {
  const version = (each, index) => ({
    served: true,
    storage: index === 0,
    schema: { openAPIV3Schema: schema },
    ...each,
  });
  const names = { kind, plural: `${kind.toLowerCase()}s` };
  const spec = { group, scope: 'Cluster', names, versions: versions.map(version) };
  const document = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec,
  };
  return `---\n${JSON.stringify(document)}\n`;
}

describe('a generated module', () => {
  const hostile = "*/ export const x = '\\'; /* `${x}` \u2028 \u001b[2J\r@ts-expect-error";
  const object = (properties) => ({ type: 'object', properties });
  const odd = object({
    [hostile]: { type: 'string', enum: [hostile], description: hostile },
    ['__proto__']: { type: 'integer', description: '@ts-expect-error' },
    '': object({ a: { type: 'string' } }),
    'a-b': object({ dashed: { type: 'string' } }),
    aB: object({ camel: { type: 'string' } }),
    spec: object({ own: { type: 'string' } }),
  });
  const source = moduleOf(
    gadgets +
      crd('Odd', 'a.example.com', { schema: odd }) +
      ['OddSpec', 'Record', 'Partial', 'ObjectMeta', 'class', 'my-kind']
        .map((kind) => crd(kind, 'a.example.com'))
        .join(''),
  );

  const uses = `
    import type { ObjectOf } from 'outrigger';
    import type { Deployment, PodTemplateSpec, Service, StatefulSet } from 'outrigger/kinds';
    import * as z from 'zod';
    import { Gadget, type GadgetSpec, type GadgetSpecPartsItem, type Odd } from './kinds.ts';

    type Same<A, B> = [A, B] extends [B, A] ? true : false;
    type Spec = Required<ObjectOf<typeof Gadget>['spec']>;
    type Ports = NonNullable<NonNullable<Service['spec']>['ports']>;
    export const same: true[] = [
      true satisfies Same<Gadget['apiVersion'], 'toys.example.com/v1'>,
      true satisfies Same<Spec['colour'], 'red' | 'blue'>,
      true satisfies Same<Spec['builtAt'], string | null>,
      true satisfies Same<Spec['port'], number | string>,
      true satisfies Same<Spec['ports'], (number | string)[]>,
      true satisfies Same<Spec['limits'], Record<string, number | string>>,
      true satisfies Same<Spec['anything'], unknown>,
      true satisfies Same<Spec['parts'][number], GadgetSpecPartsItem>,
      true satisfies Same<Odd['__proto__'], number | undefined>,
      true satisfies Same<Required<Odd>[${JSON.stringify(hostile)}], ${JSON.stringify(hostile)}>,
      true satisfies Same<keyof Required<Odd>['a-b'], 'dashed'>,
      true satisfies Same<keyof Required<Odd>['aB'], 'camel'>,
      true satisfies Same<keyof Required<Odd>['spec'], 'own'>,
      true satisfies Same<Ports[number]['targetPort'], number | string | undefined>,
    ];
    export const specs: GadgetSpec[] = [
      { colour: 'red' },
      { colour: 'red', parts: [{ name: 'a', 'spare-count': 1 }], settings: { loud: true, more: 1 } },
      { colour: 'red', template: { apiVersion: 'v1', kind: 'Pod', metadata: {}, spec: {} } },
      // @ts-expect-error
      { size: 1 },
      // @ts-expect-error
      { colour: 'red', plain: { dropped: 1 } },
      // @ts-expect-error
      { colour: 'red', template: { kind: 'Pod' } },
    ];

    const resources = { limits: { cpu: 1, memory: '1Gi' } };
    const template: PodTemplateSpec = { metadata: {}, spec: { containers: [{ name: 'a', resources }] } };
    export const deployment: Deployment['spec'] = { selector: {}, template };
    export const set: StatefulSet['spec'] = { selector: {}, template, volumeClaimTemplates: [{}] };
    // @ts-expect-error
    export const late: PodTemplateSpec = { metadata: { creationTimestamp: new Date() } };

    z.array(z.int()).meta({ 'x-kubernetes-list-type': 'set' });
    // @ts-expect-error
    z.array(z.int()).meta({ 'x-kubernetes-list-type': 'bag' });
  `;

  test('compiles under strict to the wire types, whatever the names and texts of its CRDs', () => {
    const files = [write('kinds.ts', source), write('uses.ts', uses)];
    const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
    const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, '.');
    const program = ts.createProgram(files, options);
    const complaints = files
      .map((file) => program.getSourceFile(file))
      .flatMap((file) => [
        ...program.getSyntacticDiagnostics(file),
        ...program.getSemanticDiagnostics(file),
      ]);
    const host = ts.createCompilerHost(options);
    expect(ts.formatDiagnostics(complaints, host)).toBe('');
  });

  test('exports a value for each kind, and nothing else', async () => {
    const module = await import(join(process.cwd(), write('values.ts', source)));
    expect(Object.keys(module).sort()).toEqual([
      'AObjectMeta',
      'APartial',
      'Class',
      'Gadget',
      'MyKind',
      'Odd',
      'OddSpec',
      'Record',
    ]);
    expect(module.Gadget).toMatchObject({
      apiVersion: 'toys.example.com/v1',
      kind: 'Gadget',
      plural: 'gadgets',
      namespaced: true,
    });
    expect(module.MyKind).toMatchObject({ kind: 'my-kind', namespaced: false });
  });

  test('has descriptions as doc comments, and nothing that a terminal would obey', () => {
    expect(source).toContain(
      '/**\n * A toy with parts.\n *\n * Its price is in €.\n */\nexport interface Gadget {',
    );
    expect(source).toContain("  /** What it is painted. */\n  colour: 'red' | 'blue';");
    expect(source.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u2028]/u);
  });

  test('tells namesakes apart by as much of their groups as it takes, in any order', () => {
    const crds = ['db.aws.io', 'db.gcp.io', 'cache.aws.io'].map((group) => crd('Cluster', group));
    expect(kindsIn(moduleOf(crds.join('')))).toEqual([
      'CacheCluster cache.aws.io/v1',
      'DbAwsIoCluster db.aws.io/v1',
      'DbGcpIoCluster db.gcp.io/v1',
    ]);
    expect(moduleOf(crds.toReversed().join(''))).toBe(moduleOf(crds.join('')));
  });
});

describe('the same CRD gives the same module', () => {
  const value = parse(gadgets);
  const { apiVersion, kind, ...bare } = value;
  const service = 'apiVersion: v1\nkind: Service\nmetadata: { name: a, name: b }\n';

  test.each([
    ['as JSON with tabs', JSON.stringify(value, null, '\t')],
    ['with a BOM and CRLF', `\uFEFF${gadgets.replaceAll('\n', '\r\n')}`],
    ['with its keys in another order', stringify(value, { sortMapEntries: true })],
    [
      'among other kinds and empty documents',
      `---\n# Source: a\n---\n${service}---\n${gadgets}---\n`,
    ],
    ['twice', `${gadgets}---\n${gadgets}`],
    ['in a List', stringify({ kind: 'List', items: [{ kind: 'Service' }, value] })],
    [
      "in the API server's list",
      JSON.stringify({ apiVersion, kind: `${kind}List`, items: [bare] }),
    ],
    ['in UTF-16', Buffer.from(`\uFEFF${gadgets}`, 'utf16le')],
    ['with CR for line ends', gadgets.replaceAll('\n', '\r')],
    ['with yes for true', gadgets.replaceAll(': true', ': yes')],
    ['with a merge key', gadgets.replace('{ kind: Gadget,', '{ <<: { kind: Gadget },')],
    ['with an empty key', gadgets.replace('{ type: boolean }', '{ type: boolean, enum: }')],
  ])('%s', async (_, text) => {
    const crds = await crdsInFiles([write('same.yaml', text)]);
    expect(kindsModule(chosenKinds(crds, []))).toBe(moduleOf(gadgets));
  });

  test('deep in a folder, beside templates of other kinds', async () => {
    write('chart/crds/toys/gadgets.yml', gadgets);
    write('chart/templates/service.yaml', `{{- if .Values.on }}\n${service}{{- end }}`);
    write('chart/node_modules/other.yaml', crd('Other', 'a.example.com'));
    const crds = await crdsInFiles([join(scratch, 'chart')]);
    expect(kindsModule(chosenKinds(crds, []))).toBe(moduleOf(gadgets));
  });
});

describe('--crd', () => {
  const text =
    crd('Route', 'net.io', {
      versions: [{ name: 'v1' }, { name: 'v2' }, { name: 'v0', served: false }],
    }) +
    crd('Grant', 'net.io') +
    crd('Old', 'past.io', { versions: [{ name: 'v1', served: false }, { name: 'v2' }] });

  test.each([
    [[], ['Grant net.io/v1', 'Old past.io/v2', 'Route net.io/v1']],
    [['net.io'], ['Grant net.io/v1', 'Route net.io/v1']],
    [['Routes.net.io'], ['Route net.io/v1']],
    [['net.io/v2'], ['Route net.io/v2']],
    [
      ['net.io', 'routes.net.io/v2'],
      ['Grant net.io/v1', 'Route net.io/v2'],
    ],
  ])('%j chooses %j', (choices, kinds) => {
    expect(kindsIn(moduleOf(text, ...choices))).toEqual(kinds);
  });

  test.each([
    [['route'], 'No CRD has the name or group route. The nearest are: routes.net.io.'],
    [['else.org'], 'The groups are: net.io, past.io.'],
    [['routes.net.io/v0'], 'routes.net.io does not serve v0. It serves: v1, v2.'],
    [['net.io/v1', 'net.io/v2'], 'routes.net.io is chosen in more than one version.'],
    [['a/b/c'], '--crd takes NAME, GROUP'],
  ])('%j is refused', (choices, message) => {
    expect(() => moduleOf(text, ...choices)).toThrow(message);
  });
});

test.each([
  [
    'a v1beta1 CRD',
    `# Old\n${gadgets.replace('io/v1', 'io/v1beta1')}`,
    'in.yaml:2: this CRD is apiextensions.k8s.io/v1beta1',
  ],
  [
    'a template',
    `# Chart\n{{- if .Values.crds }}\n${gadgets}{{- end }}\n`,
    'in.yaml:2: this is a Helm template',
  ],
  [
    'a templated value',
    gadgets.replace('group: toys.example.com', 'group: {{ .Values.group }}'),
    'in.yaml:6: this is a Helm template',
  ],
  [
    'bad YAML after braces in a description',
    gadgets
      .replace('A toy', '{{ toy }}')
      .replace('      storage: false', '\tstorage: false')
      .replace('[red, blue]', '[red'),
    /^in.yaml:12: not valid YAML/,
  ],
  ['an alias of nothing', 'a: *b', 'in.yaml:1: not valid YAML'],
  [
    'a missing field',
    gadgets.replace('  scope: Namespaced\n', '').replace(', plural: gadgets', ''),
    'in.yaml:5: spec.scope',
  ],
  [
    'a wrong type',
    gadgets.replace('type: boolean', 'type: bool'),
    /^in.yaml:63: spec.versions\[1\].*loud.type: /,
  ],
  [
    'a plural that is a path',
    gadgets.replace('plural: gadgets', 'plural: ../secrets'),
    'in.yaml:8: spec.names.plural: must be',
  ],
  [
    'two CRDs of one name',
    `${gadgets}---\n${gadgets.replace('blue', 'green')}`,
    'is at in.yaml:1 and, differently, at in.yaml:69',
  ],
])('%s is refused, with its file and line', (_, text, message) => {
  expect(() => moduleOf(text)).toThrow(message);
});

test.each([
  [
    'no such file',
    () => 'nowhere.yaml',
    'Cannot read nowhere.yaml: there is no such file or folder.',
  ],
  [
    'no CRD',
    () => write('none.yaml', 'kind: Pod'),
    /Found no CustomResourceDefinition in .*none.yaml\.$/,
  ],
  [
    'Latin-1',
    () => write('latin.yaml', Buffer.from(`# café\n${gadgets}`, 'latin1')),
    'latin.yaml: it is not text in UTF-8',
  ],
])('a file is refused for %s', async (_, file, message) => {
  await expect(crdsInFiles([file()])).rejects.toThrow(message);
});

describe('the command', () => {
  test('reads standard input, and prints the module', () => {
    const stdout = moduleOf(gadgets);
    expect(generate(['-'], { input: gadgets })).toEqual({ status: 0, stdout, stderr: '' });
  });

  test('writes --output whole, or leaves it as it was', () => {
    const output = join(scratch, 'new/folder/kinds.ts');
    expect(generate([gadgetFile, '--output', output])).toEqual({
      status: 0,
      stdout: '',
      stderr: '',
    });
    expect(generate([gadgetFile, '-', '--output', output], { input: 'a: [' })).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(
        /^outrigger: standard input:1: not valid YAML or JSON: [^\n]*$/,
      ),
    });
    expect(readFileSync(output, 'utf8')).toBe(moduleOf(gadgets));
    expect(readdirSync(dirname(output))).toEqual(['kinds.ts']);
  });

  test('does not write over a manifest', () => {
    const file = write('keep.yaml', gadgets);
    expect(generate(['--output', file, gadgetFile]).stderr).toContain(
      'takes the name of a .ts file',
    );
    expect(readFileSync(file, 'utf8')).toBe(gadgets);
  });

  test('names the cluster that it cannot reach', async () => {
    const server = `https://127.0.0.1:${await freePort()}`;
    const kubeconfig = write(
      'kubeconfig',
      stringify({
        clusters: [{ name: 'gone', cluster: { server } }],
        contexts: [{ name: 'gone', context: { cluster: 'gone' } }],
        'current-context': 'gone',
      }),
    );
    expect(generate(['--from-cluster'], { kubeconfig })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`from ${server} (context gone): ECONNREFUSED`),
    });
  });
});
