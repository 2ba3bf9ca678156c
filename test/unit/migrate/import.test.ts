import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { outrigger } from '../../support/programs/cli.ts';
import { awsStore, reading } from '../../support/objects/eso.ts';
import { eso, folderWith, imported, importedFrom, objectsIn } from '../../support/import.ts';

const store = eso('SecretStore', 'aws', awsStore);
const secret = eso('ExternalSecret', 'db', reading('shop/db'));
const both = [store, secret];
const stream = (...objects) => objects.map((each) => stringify(each)).join('---\n');

const ourStore = { ...store, apiVersion: 'outrigger.dev/v1', kind: 'ExternalBackend' };
const ourSecret = {
  apiVersion: 'outrigger.dev/v1',
  kind: 'ExternalSecret',
  metadata: { ...secret.metadata, annotations: { 'outrigger.dev/adopt': 'true' } },
  spec: { backendRef: { name: 'aws' }, dataFrom: secret.spec.dataFrom },
};

describe('the same objects come of', () => {
  const fromServer = (each) => ({
    ...each,
    metadata: {
      ...each.metadata,
      ...{
        uid: 'u',
        resourceVersion: '7',
        generation: 2,
        creationTimestamp: '2026-01-01T00:00:00Z',
      },
      annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(each) },
      finalizers: ['externalsecrets.external-secrets.io/externalsecret-cleanup'],
      managedFields: [{ manager: 'kubectl', fieldsV1: { 'f:spec': {} } }],
    },
    status: { conditions: [{ type: 'Ready', status: 'True' }] },
  });
  const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });
  const anchored = stream(store, secret)
    .replace(/name: db\n {2}namespace: shop/, 'name: db\n  <<: { namespace: &home shop }')
    .replace('key: shop/db', 'key: &key shop/db');

  test.each([
    ['documents', stream(...both)],
    ['v1beta1', stream(...both).replaceAll('io/v1', 'io/v1beta1')],
    ['a file saved on Windows', `\uFEFF${stream(...both).replaceAll('\n', '\r\n')}`],
    ['empty documents', `---\n---\n# nothing\n---\n${stream(...both)}---\n`],
    ['anchors and merges', anchored],
    ['a List', stream(list(both))],
    ['JSON', JSON.stringify(list(both), null, '\t')],
    ['what kubectl prints', stream(list(both.map(fromServer)))],
    [
      'fields that are set to nothing',
      stream(store, { ...secret, spec: { ...secret.spec, data: null, refreshInterval: '' } }),
    ],
  ])('%s', async (_, text) => {
    const { ours, faults, text: again } = await imported(text);
    expect(faults).toEqual([]);
    expect(ours).toEqual([ourStore, ourSecret]);
    expect((await imported(again)).text).toBe(again);
  });
});

test('each old object stays after its successor, and writes nothing more', async () => {
  const target = { name: 'x', deletionPolicy: 'Delete' };
  const { objects } = await imported(stream({ ...secret, spec: { ...secret.spec, target } }));
  expect(objects).toEqual([
    { ...ourSecret, spec: { ...ourSecret.spec, target } },
    {
      ...secret,
      metadata: { ...secret.metadata, annotations: { 'outrigger.dev/superseded': 'true' } },
      spec: {
        ...secret.spec,
        target: { name: 'x', creationPolicy: 'None', deletionPolicy: 'Retain' },
      },
    },
  ]);
});

test("an entry's own store, a generator and the cluster kinds are renamed too", async () => {
  const storeRef = { kind: 'ClusterSecretStore', name: 'aws' };
  const generatorRef = { kind: 'Password', name: 'g' };
  const generators = 'generators.external-secrets.io/v1alpha1';
  const externalSecretSpec = {
    data: [{ secretKey: 'a', remoteRef: { key: 'k' }, sourceRef: { storeRef } }],
    dataFrom: [{ sourceRef: { generatorRef: { apiVersion: generators, ...generatorRef } } }],
  };
  const { ours, faults } = await imported(
    stream(
      eso('ClusterSecretStore', 'aws', { ...awsStore, conditions: [{ namespaces: ['shop'] }] }),
      { ...eso('Password', 'g', { length: 8 }), apiVersion: generators },
      eso('ClusterExternalSecret', 'wide', { namespaces: ['shop'], externalSecretSpec }),
    ),
  );
  expect(faults).toEqual([]);
  expect(ours).toMatchObject([
    { kind: 'ClusterExternalBackend', spec: { conditions: [{ namespaces: ['shop'] }] } },
    { kind: 'Password', spec: { length: 8 } },
    {
      kind: 'ClusterExternalSecret',
      spec: {
        externalSecretSpec: {
          data: [{ sourceRef: { storeRef: { kind: 'ClusterExternalBackend', name: 'aws' } } }],
          dataFrom: [{ sourceRef: { generatorRef: { apiVersion: 'outrigger.dev/v1' } } }],
        },
      },
    },
  ]);
});

describe('what is not supported stays as it is, and is listed with its line and field:', () => {
  const withSpec = (more) => ({ ...secret, spec: { ...secret.spec, ...more } });
  const akeyless = { akeylessGWApiURL: 'https://example.com' };

  test.each([
    ['a provider', { ...store, spec: { provider: { akeyless } } }, ':8: .*spec.provider.akeyless'],
    ['a kind', eso('GeneratorState', 'out', {}), ':2: GeneratorState shop/out: kind'],
    ['a version', { ...secret, apiVersion: 'external-secrets.io/v2' }, ':1: .*apiVersion'],
    [
      'a field',
      withSpec({ target: { manifest: { kind: 'A' } } }),
      ':1[23]: .*spec.target.manifest.apiVersion',
    ],
    ['a value', withSpec({ refreshPolicy: 'Never' }), ':12: .*spec.refreshPolicy: .*Periodic'],
    [
      'a placeholder for a region',
      {
        ...store,
        spec: { provider: { aws: { service: 'SecretsManager', region: '__REGION__' } } },
      },
      ':10: .*spec.provider.aws.region: must be a region, such as us-east-1',
    ],
    [
      'a placeholder for a name',
      withSpec({ secretStoreRef: { name: '<STORE>' } }),
      ':8: .*spec.secretStoreRef.name: must be a name of lower-case letters',
    ],
    ['a broken rule', withSpec({ dataFrom: [] }), ':6: .*spec: needs data or dataFrom'],
    [
      'a generator',
      withSpec({
        dataFrom: [{ sourceRef: { generatorRef: { kind: 'QuayAccessToken', name: 'g' } } }],
      }),
      String.raw`:12: .*spec.dataFrom\[0\].sourceRef.generatorRef.kind`,
    ],
  ])('%s', async (_, object, fault) => {
    expect(await imported(stream(object))).toMatchObject({
      text: stream(object),
      faults: [expect.stringMatching(`in.yaml${fault}`)],
    });
  });

  test('an object whose store is not', async () => {
    const text = stream({ ...store, spec: { provider: { akeyless } } }, secret);
    expect(await imported(text, { replace: true })).toMatchObject({
      text,
      faults: [
        expect.stringContaining('spec.provider.akeyless'),
        expect.stringMatching(/shop\/db: spec.secretStoreRef: SecretStore aws \(.*:1\) cannot/),
      ],
    });
  });
});

test("ESO's own templates and Flux's variables are not taken for Helm's", async () => {
  const target = { template: { data: { url: '{{ .user }}@host' } } };
  const spec = { ...secret.spec, target, refreshInterval: '${INTERVAL}' };
  const { ours, faults } = await imported(stream({ ...secret, spec }));
  expect(faults).toEqual([]);
  expect(ours[0].spec).toMatchObject({ target, refreshInterval: '${INTERVAL}' });
});

test('--write keeps comments, order, line ends and other documents, and only then does --replace drop the old', async () => {
  const other = 'apiVersion: v1\nkind:   ConfigMap   # oddly spaced\nmetadata: {name: c}\n';
  const commented = stream(secret).replace('key: shop/db', 'key: shop/db # rotated monthly');
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const { cwd, read } = folderWith({
    'apps/db.yaml': windows(`${other}---\n# The database\n${commented}---\n${other}`),
    'apps/values.yaml': 'image: {{ not yaml\n',
  });
  const original = read('apps/db.yaml');
  expect(await outrigger(['import', '--write', '--replace', 'apps'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      /ExternalSecret db has not been imported yet.*Nothing was written/,
    ),
  });
  expect(read('apps/db.yaml')).toBe(original);
  expect(await outrigger(['import', '--write', 'apps'], { cwd })).toEqual({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(
      /unless you already have\nnote: wrote apps.db.yaml\nOf 1 object, 1 imported.*\n$/,
    ),
  });
  expect(objectsIn(read('apps/db.yaml')).map(({ apiVersion }) => apiVersion)).toEqual([
    ...['v1', 'outrigger.dev/v1', 'external-secrets.io/v1', 'v1'],
  ]);

  expect(await outrigger(['import', '--write', '--replace', 'apps'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('--replace removes 1 of the old objects'),
  });
  const ours = stream(ourSecret).replace('key: shop/db', 'key: shop/db # rotated monthly');
  expect(read('apps/db.yaml')).toBe(windows(`${other}---\n# The database\n${ours}---\n${other}`));
});

test('a Helm template or broken YAML gets its file and line, and --write changes only the other files', async () => {
  const files = {
    'action.yaml': `{{- if .Values.enabled }}\n${stream(secret)}{{- end }}\n`,
    'broken.yaml': `${stream(secret)}---\nkey: "unclosed\n`,
    'quoted.yaml': stream(secret).replace('shop/db', '"{{ .Values.key }}"'),
  };
  const { cwd, read } = folderWith({ ...files, 'good.yaml': stream(store) });
  const { status, stderr } = await outrigger(['import', '--write', '.'], { cwd });
  expect(status).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([
    'note: wrote good.yaml',
    expect.stringMatching(/^error: action.yaml:1: .*Helm template/),
    expect.stringMatching(/^error: broken.yaml:1[34]: /),
    expect.stringMatching(/^error: quoted.yaml:11: .*Helm template/),
    'Of 1 object, 1 imported, 0 kept with ESO, 0 refused. 3 files could not be read.',
  ]);
  for (const [name, text] of Object.entries(files)) expect(read(name)).toBe(text);
});

test("the example's grants are those that the manual shows", async () => {
  const { status, stdout } = await outrigger(['import', '--grants', 'examples/eso.yaml']);
  expect(status).toBe(0);
  expect(readFileSync('docs/reference/migration.md', 'utf8')).toContain(
    `examples/eso.yaml\n${stdout}\`\`\``,
  );
});

describe('--replace', () => {
  test('keeps an old object whose successor is missing, and tells of one that was edited', async () => {
    const [ours, old] = (await imported(stream(secret))).objects;
    expect(await imported(stream(old), { replace: true })).toMatchObject({
      objects: [old],
      faults: [expect.stringContaining('that replaces it is not in these files')],
    });
    const notesOf = async (theirs) =>
      (await imported(stream(ours, theirs), { replace: true })).notes;
    expect(await notesOf(old)).toEqual([]);
    expect(await notesOf({ ...old, spec: { ...old.spec, refreshInterval: '1m' } })).toEqual([
      expect.stringContaining("differs from that of Outrigger's object"),
    ]);
  });

  test('keeps a store that an unreadable file may need', async () => {
    const { cwd } = folderWith({
      'a.yaml': stream(store),
      'b.yaml': `{{ if }}\n${stream(secret)}`,
    });
    const { objects } = await importedFrom(cwd, { replace: true });
    expect(objects.map(({ kind }) => kind)).toEqual(['ExternalBackend', 'SecretStore']);
  });
});

test('a field that is left out, and a store that is not there, are told of', async () => {
  const metadata = { ...secret.metadata, finalizers: ['example.com/keep'] };
  expect((await imported(stream({ ...secret, metadata, extra: 1 }))).notes).toEqual([
    expect.stringContaining('metadata.finalizers: this field is not copied'),
    expect.stringContaining('extra: this field is not copied'),
    expect.stringContaining('SecretStore aws is not among these objects'),
  ]);
});

test.each(['*hunter2', '|hunter2', '!hunter2!', '"a" hunter2', '"\\uhunter2"'])(
  'the message for the broken YAML %s does not quote it',
  async (value) => {
    const { faults } = await imported(`${stream(store)}---\npassword: ${value}\n`);
    expect(faults).toEqual([expect.stringMatching(/in.yaml:1\d: not valid YAML/)]);
    expect(faults[0]).not.toContain('hunt');
  },
);

test('a name cannot drive the terminal', async () => {
  const input = stream(eso('GeneratorState', '\u001b[2J', {}));
  expect(await outrigger(['import', '-'], { input })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('standard input:2: GeneratorState shop/\\u001b[2J'),
  });
});

test.each([
  [{ gcpsm: { projectID: 'p' } }, /gcpsm: imported, but it will be Forbidden: .*serviceAccountRef/],
  [
    { webhook: { url: 'http://store.tools.svc/{{ .remoteRef.key }}' } },
    /webhook: store.tools.svc is a Service/,
  ],
])('a store with %j is imported, with a note on what it still needs', async (provider, note) => {
  const { faults, notes, text } = await imported(stream({ ...store, spec: { provider } }));
  expect([faults, notes]).toEqual([[], [expect.stringMatching(note)]]);
  expect(text).toContain('kind: ExternalBackend');
});
