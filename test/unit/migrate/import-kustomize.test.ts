import { globSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { saveAll } from '../../../src/cli/save.ts';
import { readFiles } from '../../../src/tools/migrate/files.ts';
import { outrigger } from '../../support/programs/cli.ts';
import { awsStore, reading } from '../../support/objects/eso.ts';
import { eso, folderWith, imported, importedFrom, objectsIn } from '../../support/import.ts';
import { offlineKubectl } from '../../support/programs/kubectl.ts';

const store = eso('SecretStore', 'aws', awsStore);
const secret = eso('ExternalSecret', 'db', reading('shop/db', { target: { name: 'db' } }));
const stream = (...objects) => objects.map((each) => stringify(each)).join('---\n');
const base = {
  'base/kustomization.yaml': { resources: ['all.yaml'] },
  'base/all.yaml': stream(store, secret),
};

const db = { kind: 'ExternalSecret', name: 'db' };
const op = (name, path, value) => ({ op: name, path, value });
const inline = (target, body) => ({ patches: [{ target, patch: stringify(body) }] });
const renaming = [op('replace', '/spec/secretStoreRef/name', 'prod')];
const merging = {
  ...secret,
  spec: { secretStoreRef: { name: 'prod', kind: 'ClusterSecretStore' } },
};
const moving = { ...store, spec: { provider: { aws: { region: 'eu-west-1' } } } };
const component = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };

/** An overlay of the base, and its other files. */
const overlay = (folder, [kustomization, files = {}]) => ({
  [`${folder}/kustomization.yaml`]: { resources: ['../base'], ...kustomization },
  ...Object.fromEntries(Object.entries(files).map(([name, it]) => [`${folder}/${name}`, it])),
});

describe('kubectl builds for an overlay what import makes of its old build:', () => {
  const cases = Object.entries({
    'a JSON patch of the store': [inline(db, renaming)],
    'a merge patch of the store': [inline(db, merging)],
    'a merge patch with no target': [inline(undefined, merging)],
    'a file with a target': [{ patches: [{ target: db, path: 'p.yaml' }] }, { 'p.yaml': merging }],
    'a file with two patches': [
      { patches: [{ path: 'p.yaml' }] },
      { 'p.yaml': stream(merging, moving) },
    ],
    'a file in JSON': [{ patches: [{ path: 'p.json' }] }, { 'p.json': JSON.stringify(merging) }],
    patchesStrategicMerge: [
      { patchesStrategicMerge: ['p.yaml', stringify(moving)] },
      { 'p.yaml': merging },
    ],
    patchesJson6902: [
      {
        patchesJson6902: [
          { target: { ...db, group: 'external-secrets.io', version: 'v1' }, path: 'p.patch' },
        ],
      },
      { 'p.patch': JSON.stringify(renaming) },
    ],
    'a component': [
      { components: ['part'] },
      { 'part/kustomization.yml': { ...component, ...inline(db, renaming) } },
    ],
    'an overlay of an overlay, by its new name and label': [
      {
        resources: ['inner'],
        ...inline(
          { kind: 'ExternalSecret', name: 'x-.*', labelSelector: 'tier in (a, b)' },
          renaming,
        ),
      },
      {
        'inner/Kustomization': {
          ...{ resources: ['../../base'], namePrefix: 'x-', labels: [{ pairs: { tier: 'a' } }] },
          ...inline(db, merging),
        },
      },
    ],
    "a store's kind": [
      inline({ kind: 'SecretStore' }, [
        op('add', '/spec/controller', 'x'),
        op('replace', '/spec/provider/aws/region', 'eu-west-1'),
      ]),
    ],
    'a policy': [
      inline(db, {
        ...secret,
        spec: { target: { creationPolicy: 'Owner', deletionPolicy: 'Delete' } },
      }),
    ],
    'a whole target': [inline(db, [op('replace', '/spec/target', { name: 'other' })])],
    'all annotations': [inline(db, [op('add', '/metadata/annotations', { a: 'b' })])],
    'an entry with its own store, and a template': [
      inline(db, [
        op('add', '/spec/dataFrom/-', {
          extract: { key: 'k' },
          sourceRef: { storeRef: { kind: 'SecretStore', name: 'b' } },
        }),
        op('add', '/spec/target/template', { data: { a: '{{ .a }}' } }),
      ]),
    ],
    'a field that is new to replace': [
      inline(db, [op('replace', '/spec/refreshInterval', '5m'), ...renaming]),
    ],
    'a deletion': [inline(undefined, { ...secret, spec: undefined, $patch: 'delete' })],
    'a patch that fits both': [inline(db, [op('replace', '/spec/dataFrom/0/extract/key', 'k')])],
    'a replacement that fits both': [
      {
        configMapGenerator: [{ name: 'c', literals: ['key=k'] }],
        replacements: [
          {
            source: { kind: 'ConfigMap', fieldPath: 'data.key' },
            targets: [{ select: db, fieldPaths: ['spec.dataFrom.0.extract.key'] }],
          },
        ],
      },
    ],
  });
  const builds = {};
  let folder;

  beforeAll(async () => {
    const files = cases.map(([, [kustomization, ...rest]], i) =>
      overlay(`o${i}`, [{ namespace: `o${i}`, ...kustomization }, ...rest]),
    );
    const all = { resources: cases.map((_, i) => `o${i}`) };
    folder = folderWith(Object.assign({ ...base, 'kustomization.yaml': all }, ...files));
    const build = async () => objectsIn(await offlineKubectl(['kustomize'], folder.cwd));
    builds.before = await build();
    for (const [stage, flags] of Object.entries({ beside: [], replaced: ['--replace'] })) {
      const { stderr } = await outrigger(['import', '--write', ...flags, '.'], folder);
      expect(stderr).not.toMatch(/error|left alone/);
      builds[stage] = await build();
    }
  });

  test.each(cases.map(([name], i) => [name, `o${i}`]))('%s', async (_, namespace) => {
    const byType = (a, b) => `${a.apiVersion}${a.kind}`.localeCompare(`${b.apiVersion}${b.kind}`);
    const of = (objects) =>
      objects.filter((it) => it.metadata.namespace === namespace).sort(byType);
    const { objects, faults } = await imported(stream(...of(builds.before)));
    expect(faults).toEqual([]);
    expect(of(builds.beside)).toEqual(of(objects));
    expect(of(builds.replaced)).toEqual(
      of(objects).filter(({ apiVersion }) => !apiVersion.startsWith('external-secrets')),
    );
  });

  test('and after --replace no patch is left for the old objects', () => {
    const files = globSync('**/*', { cwd: folder.cwd }).filter((path) => /[.K]/.test(path));
    expect(files.length).toBeGreaterThan(cases.length);
    expect(files.map(folder.read).join('')).not.toMatch(/external-secrets\.io|secretStoreRef/);
  });
});

test('a patch keeps its place and comments, and a second import changes nothing', async () => {
  const entry = (group, field) =>
    `  - patch: |-\n      - op: replace # why\n        path: /spec/${field}/name\n        value: prod\n    target:\n      kind: ExternalSecret\n${group}`;
  const around = (entries) =>
    `resources: [../base]\npatches:\n  # The store.\n${entries}  # The rest.\n  - path: other.yaml\n`;
  const { cwd } = folderWith({
    ...base,
    'prod/kustomization.yaml': around(entry('', 'secretStoreRef')),
    'prod/other.yaml': { apiVersion: 'v1', kind: 'Service', metadata: { name: 's' } },
  });
  const written = around(
    entry('      group: outrigger.dev\n', 'backendRef') +
      entry('      group: external-secrets.io\n', 'secretStoreRef'),
  );
  expect((await importedFrom(cwd)).text).toContain(written);

  const again = folderWith({
    ...base,
    'base/all.yaml': (await imported(base['base/all.yaml'])).text,
    'prod/kustomization.yaml': written,
    'prod/other.yaml': '',
  });
  expect(await importedFrom(again.cwd)).toMatchObject({ faults: [], changed: [] });
});

test('an object that is imported later shares the patch that was made for the first', async () => {
  const appending = [op('add', '/spec/dataFrom/-', { extract: { key: 'k' } })];
  const patches = ['outrigger.dev', 'external-secrets.io'].map((group) => ({
    target: { group, kind: 'ExternalSecret' },
    patch: stringify(appending),
  }));
  const { cwd } = folderWith({
    ...base,
    'base/all.yaml': (await imported(base['base/all.yaml'])).text,
    ...overlay('prod', [
      { resources: ['../base', 'late.yaml'], patches },
      { 'late.yaml': eso('ExternalSecret', 'late', reading('k')) },
    ]),
  });
  expect(await importedFrom(cwd)).toMatchObject({
    faults: [],
    changed: [join(cwd, 'prod/late.yaml')],
  });
});

test('if one file cannot be written, none is', async () => {
  const { cwd, read } = folderWith({ 'a.yaml': 'old' });
  const texts = ['a.yaml', 'a.yaml/b.yaml'].map((name) => [join(cwd, name), 'new']);
  await expect(saveAll(new Map(texts))).rejects.toThrow('Cannot write');
  expect([globSync('*', { cwd }), read('a.yaml')]).toEqual([['a.yaml'], 'old']);
});

test("the patches of Flux's and Argo CD's objects are rewritten too", async () => {
  const { cwd } = folderWith({
    ...base,
    'deploy.yaml': stream(
      {
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        spec: { path: './base', ...inline(db, renaming) },
      },
      {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        spec: { sources: [{ path: 'base', kustomize: inline(db, renaming) }] },
      },
    ),
  });
  const { objects, faults } = await importedFrom(cwd);
  expect(faults).toEqual([]);
  const [flux, argo] = objects.slice(-2);
  for (const { patches } of [flux.spec, argo.spec.sources[0].kustomize]) {
    expect(patches).toEqual([
      {
        target: { ...db, group: 'outrigger.dev' },
        patch: stringify([op('replace', '/spec/backendRef/name', 'prod')]),
      },
      { target: { ...db, group: 'external-secrets.io' }, patch: stringify(renaming) },
    ]);
  }
});

describe('an object and its patches stay as they are, and import says why, for', () => {
  const push = eso('ExternalSecret', 'odd', {
    ...secret.spec,
    target: { manifest: { kind: 'A' } },
  });
  const replacing = (select, field) => ({
    replacements: [{ source: { kind: 'ConfigMap' }, targets: [{ select, fieldPaths: [field] }] }],
  });

  test.each([
    [
      'a patch that adds what is not supported',
      [inline(db, [op('add', '/spec/target/manifest', { kind: 'A' })])],
      'spec.target.manifest.apiVersion',
    ],
    [
      'a patch that removes the target',
      [inline(db, [op('remove', '/spec/target')])],
      'would go on writing',
    ],
    [
      'a patch that does not apply',
      [inline(db, [op('remove', '/spec/data/3')])],
      'cannot be applied',
    ],
    ['a target with no kind', [inline({ name: 'db' }, renaming)], 'Add a kind'],
    ['a patch that is missing', [{ patches: [{ path: 'gone.yaml' }] }], 'cannot be read'],
    [
      'a policy for an object that stays too',
      [
        {
          resources: ['../base', 'odd.yaml'],
          ...inline({ kind: 'ExternalSecret' }, [
            op('add', '/spec/target/creationPolicy', 'Orphan'),
          ]),
        },
        { 'odd.yaml': push },
      ],
      'would also change .*odd.yaml:1',
    ],
    [
      "a policy for a chart's objects too",
      [
        {
          helmCharts: [{ name: 'c' }],
          ...inline({ kind: 'ExternalSecret' }, [
            op('add', '/spec/target/creationPolicy', 'Orphan'),
          ]),
        },
      ],
      'Add a name',
    ],
    [
      'a file that also patches an object that stays',
      [
        {
          resources: ['../base', 'odd.yaml'],
          patches: ['db', 'odd'].map((name) => ({ target: { ...db, name }, path: 'p.yaml' })),
        },
        { 'odd.yaml': push, 'p.yaml': renaming },
      ],
      'in a file of its own',
    ],
    [
      'a store that stays',
      [
        { resources: ['../base', 'store.yaml'], ...inline(db, renaming) },
        { 'store.yaml': eso('SecretStore', 'prod', { provider: { akeyless: {} } }) },
      ],
      'needs SecretStore prod',
    ],
    [
      'a base by URL',
      [{ resources: ['https://git.invalid/base'], ...inline(db, renaming) }],
      'cannot see',
    ],
    [
      'a component that nothing uses',
      [{ ...component, resources: [], ...inline(db, renaming) }],
      'cannot see',
    ],
    [
      'a replacement of the store',
      [replacing(db, 'spec.secretStoreRef.name')],
      "would not change Outrigger's object as it changes ESO's",
    ],
    [
      "a replacement by ESO's group",
      [replacing({ group: 'external-secrets.io', name: 'db' }, 'spec.target.name')],
      "would not change Outrigger's object as it changes ESO's",
    ],
    [
      'a replacement of a policy',
      [replacing(db, 'spec.target.creationPolicy')],
      'has to be different',
    ],
    ['a replacement from it', [{ replacements: [{ source: db, targets: [] }] }], 'Add a group'],
    [
      'a name reference',
      [
        { configurations: ['c.yaml'] },
        {
          'c.yaml': {
            nameReference: [
              { kind: 'SecretStore', fieldSpecs: [{ path: 'spec/secretStoreRef/name' }] },
            ],
          },
        },
      ],
      'cannot work out',
    ],
    ['a broken kustomization', [{}, { 'kustomization.yaml': 'patches: [' }], 'cannot be read'],
  ])('%s', async (_, files, why) => {
    const { cwd } = folderWith({ ...base, ...overlay('prod', files) });
    const { ours, faults, changed } = await importedFrom(cwd);
    expect(faults).toContainEqual(
      expect.stringMatching(`all.yaml:12: ExternalSecret shop/db: .*${why}`),
    );
    expect(ours.map(({ kind }) => kind)).not.toContain('ExternalSecret');
    expect(changed.filter((path) => path.includes('/prod/'))).toEqual([]);
  });
});

test('--write leaves a base alone if an overlay in its repository would have to change', async () => {
  const files = {
    ...base,
    'base/all.yaml': stream(secret),
    ...overlay('prod', [inline(db, renaming)]),
  };
  const { cwd, read } = folderWith(files);
  mkdirSync(join(cwd, '.git'));
  expect(await outrigger(['import', '--write', 'base'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Give the folder of prod/kustomization.yaml as well'),
  });
  expect(read('base/all.yaml')).toBe(files['base/all.yaml']);
});

test('--replace keeps a store that an object elsewhere in the repository still names', async () => {
  const { cwd, read } = folderWith({ 'stores/aws.yaml': store, 'apps/db.yaml': secret });
  mkdirSync(join(cwd, '.git'));
  expect(await outrigger(['import', '--write', '--replace', 'stores'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('it stays, as apps/db.yaml:1 still names it'),
  });
  expect(objectsIn(read('stores/aws.yaml')).map(({ kind }) => kind)).toEqual([
    'ExternalBackend',
    'SecretStore',
  ]);
});

test('a command that does not apply patches says so', async () => {
  const { cwd } = folderWith({ ...base, ...overlay('prod', [inline(db, renaming)]) });
  const findings = { faults: [], notes: [] };
  await readFiles([cwd], 'plan', findings);
  expect(findings.notes).toEqual([expect.stringMatching(/shop\/db: taken without the patch at/)]);
});
