import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { eso, folderWith, imported, objectsIn } from '../../support/import.ts';
import { awsStore } from '../../support/objects/eso.ts';
import { outrigger } from '../../support/programs/cli.ts';
import { importedIn, keysGrantedIn, replacedIn } from './repository.ts';

const reading = (key) => ({
  secretStoreRef: { name: 'aws' },
  data: [{ secretKey: 'password', remoteRef: { key } }],
});
const store = eso('SecretStore', 'aws', awsStore);
const secret = eso('ExternalSecret', 'db', reading('shop/db'));
const stream = (...objects) => objects.map((each) => stringify(each)).join('---\n');
const setting = (path, value) => ({
  target: { kind: 'ExternalSecret' },
  patch: stringify([{ op: 'add', path, value }]),
});
const keyPath = '/spec/data/0/remoteRef/key';
const withOverlays = (object, overlays) =>
  folderWith({
    'base/kustomization.yaml': { resources: ['all.yaml'] },
    'base/all.yaml': stream(store, object),
    ...Object.fromEntries(
      Object.entries(overlays).map(([name, fields]) => [
        `${name}/kustomization.yaml`,
        { resources: ['../base'], ...fields },
      ]),
    ),
  });

describe('v1alpha1:', () => {
  const apiVersion = 'external-secrets.io/v1alpha1';
  const spec = { secretStoreRef: { name: 'aws' }, dataFrom: [{ key: 'shop/db', version: '2' }] };
  const alpha = (more) => ({ ...secret, apiVersion, spec: { ...spec, ...more } });

  test('dataFrom becomes an extract, and the old object keeps its form', async () => {
    const { faults, objects } = await imported(stream({ ...store, apiVersion }, alpha()));
    expect(faults).toEqual([]);
    expect(objects.map((each) => each.spec)).toEqual([
      ...[awsStore, awsStore],
      { backendRef: { name: 'aws' }, dataFrom: [{ extract: spec.dataFrom[0] }] },
      { ...spec, target: { creationPolicy: 'None' } },
    ]);
  });

  test.each([
    ['{{ .user | toString }}@host', undefined, 1],
    ['{{ .user }}', 'v2', 1],
    ['{{ .user }}', undefined, 0],
    ['{{ .user | base64decode | toString }}', 'v1', 0],
  ])(
    'the template %s of engine %s is taken only if v2 gives the same',
    async (url, engineVersion, count) => {
      const { ours } = await imported(
        alpha({ target: { template: { engineVersion, data: { url } } } }),
      );
      expect(ours).toHaveLength(count);
    },
  );

  test.each([
    ['/spec/dataFrom/0/key', 'k', '/spec/dataFrom/0/extract/key', 'k'],
    ['/spec/dataFrom/-', { key: 'k' }, '/spec/dataFrom/-', { extract: { key: 'k' } }],
  ])('a patch of %s follows', async (from, given, path, value) => {
    const { cwd, read } = withOverlays(alpha(), { prod: { patches: [setting(from, given)] } });
    expect((await importedIn(cwd)).faults).toEqual([]);
    const [{ patch }] = parse(read('prod/kustomization.yaml')).patches;
    expect(parse(patch)).toEqual([{ op: 'add', path, value }]);
  });
});

test('a base that lacks a field is imported only if every outermost overlay gives it', async () => {
  const partial = { ...secret, spec: reading('') };
  const prod = { resources: ['../middle'], patches: [setting(keyPath, 'prod/db')] };
  const middle = { patches: [setting('/spec/refreshInterval', '1h')] };
  expect((await importedIn(withOverlays(partial, { middle, prod }).cwd)).faults).toEqual([]);
  expect((await importedIn(withOverlays(partial, { middle, prod, dev: {} }).cwd)).faults).toEqual([
    expect.stringContaining('in an overlay that does not patch it: spec.data[0].remoteRef'),
  ]);
});

test('a JSON patch may add an annotation to an object that has none, as in Kustomize', async () => {
  const prod = { patches: [setting('/metadata/annotations/wave', '1')] };
  expect((await importedIn(withOverlays(secret, { prod }).cwd)).faults).toEqual([]);
});

test("a transformer that has ESO's name only as its own holds nothing back", async () => {
  const metadata = { name: 'n', namespace: 'external-secrets' };
  const transformer = { apiVersion: 'builtin', kind: 'NamespaceTransformer', metadata };
  const prod = { transformers: [stringify(transformer)] };
  expect((await importedIn(withOverlays(secret, { prod }).cwd)).faults).toEqual([]);
});

test("a variable is noted in an object and in a patch, and refused as a store's kind", async () => {
  const prod = { patches: [setting(keyPath, '${TEAM}/db')] };
  const { notes } = await importedIn(
    withOverlays({ ...secret, spec: reading('${ENV}/db') }, { prod }).cwd,
  );
  expect(notes).toEqual([
    expect.stringContaining('spec.data[0].remoteRef.key: ${ENV} is copied as it is'),
    expect.stringMatching(/kustomization.yaml:\d+: in this patch, \$\{TEAM\} is copied as it is/),
  ]);
  const secretStoreRef = { name: 'aws', kind: '${KIND}' };
  const { ours } = await imported({ ...secret, spec: { ...secret.spec, secretStoreRef } });
  expect(ours).toEqual([]);
});

test('--grants takes each overlay as built, and points out where one reaches the keys of another', async () => {
  const team = (namespace, key) => ({ namespace, patches: [setting(keyPath, key)] });
  const folder = withOverlays(secret, {
    a: team('a', 'teams/a/db'),
    b: team('b', 'teams/a/cache'),
    c: team('c', 'shared/db'),
    d: { patches: [setting(keyPath, 'shared/db')] },
    e: team('e', 'db'),
    f: team('f', 'db'),
    g: {
      namespace: 'g',
      patches: [
        setting('/spec/dataFrom', [{ find: { path: 'teams/', name: { regexp: '.' } } }]),
        setting(keyPath, 'shared/db'),
      ],
    },
  });
  writeFileSync(
    join(folder.cwd, 'flux.yaml'),
    stringify({
      ...{ apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' },
      spec: { path: 'd', targetNamespace: 'd' },
    }),
  );
  const { status, stdout, stderr } = await outrigger(['import', '--grants', '.'], folder);
  expect(status).toBe(0);
  const grants = parse(stdout).grants.map((each) => [each.namespaces.join(), each.secretsManager]);
  expect(Object.fromEntries(grants)).toEqual({
    a: ['teams/a/db'],
    b: ['teams/a/cache'],
    'c,d': ['shared/db'],
    'e,f': ['db'],
    g: ['shared/db', 'teams/*'],
  });
  expect(stderr.match(/(?<=crosses teams: secretsManager ).*/g)).toEqual([
    "teams/a/cache is granted to b, but is in a's folder",
    'db is granted to each of e, f',
    'teams/* is granted to g, and covers teams/a/db, which a uses',
  ]);
});

describe('--grants:', () => {
  const replacing = (kind, ...fieldPaths) => ({
    replacements: [{ source: { kind: 'ConfigMap' }, targets: [{ select: { kind }, fieldPaths }] }],
  });

  test.each([
    ['ExternalSecret', 'spec.data.0.remoteRef.key'],
    ['ExternalSecret', 'metadata.namespace'],
    ['SecretStore', 'spec.provider.aws.region'],
  ])(
    'a replacement that sets %s %s is an error, and its placeholder is not granted',
    async (kind, field) => {
      const overlays = { a: { namespace: 'a', ...replacing(kind, field) }, b: { namespace: 'b' } };
      const { faults, keys } = await keysGrantedIn(withOverlays(secret, overlays).cwd);
      expect(faults[0]).toMatch(
        new RegExp(`a/kustomization.yaml:\\d+ sets ${field}\\. Give the build`),
      );
      expect(keys).toEqual({ b: ['shop/db'] });
    },
  );

  test('an error is the last word, even if every object can be imported', async () => {
    const prod = replacing('ExternalSecret', 'spec.data.0.remoteRef.key');
    const { cwd } = withOverlays(secret, { prod });
    const { status, stderr } = await outrigger(['import', '--grants', cwd]);
    expect(stderr).toMatch(/0 refused\.\nThe grants are not complete\..*\n$/);
    expect(status).toBe(1);
  });

  test('a replacement that bears on no grant is not mentioned', async () => {
    const prod = replacing('ExternalSecret', 'metadata.name', 'spec.target.name');
    expect(await keysGrantedIn(withOverlays(secret, { prod }).cwd)).toEqual({
      ...{ faults: [], notes: [] },
      keys: { shop: ['shop/db'] },
    });
  });

  test.each([
    ['is missing', { path: 'lost.yaml' }],
    ['cannot be applied', setting('/spec/data/3/remoteRef/key', 'prod/db')],
  ])('a patch that %s is an error, also after the import', async (_, patch) => {
    const { cwd } = withOverlays(secret, { prod: {} });
    await replacedIn(cwd);
    writeFileSync(
      join(cwd, 'prod/kustomization.yaml'),
      stringify({ resources: ['../base'], patches: [patch] }),
    );
    const { faults, keys } = await keysGrantedIn(cwd);
    expect(faults.at(-1)).toMatch(/ExternalSecret shop\/db: its grants are not complete/);
    expect(keys).toEqual({});
  });

  test.each([
    [false, 'moved'],
    [true, 'shop'],
  ])(
    'a NamespaceTransformer with unsetOnly %s puts the grant in %s',
    async (unsetOnly, namespace) => {
      const metadata = { name: 'move', namespace: 'moved' };
      const transformer = {
        apiVersion: 'builtin',
        kind: 'NamespaceTransformer',
        metadata,
        unsetOnly,
      };
      const { cwd } = withOverlays(secret, { prod: { transformers: [stringify(transformer)] } });
      expect((await keysGrantedIn(cwd)).keys).toEqual({ [namespace]: ['shop/db'] });
    },
  );

  test('a base that cannot be seen is noted', async () => {
    const prod = { resources: ['../base', 'https://example.com/base'] };
    expect((await keysGrantedIn(withOverlays(secret, { prod }).cwd)).notes).toEqual([
      expect.stringMatching(/prod.kustomization.yaml:1: what a remote base or a chart adds is not/),
    ]);
  });

  test('--keep goes by the name before any overlay', async () => {
    const prod = { namespace: 'prod', namePrefix: 'prod-' };
    const keep = ['ExternalSecret/shop/db'];
    expect(await keysGrantedIn(withOverlays(secret, { prod }).cwd, { keep })).toEqual({
      faults: [],
      notes: [],
      keys: {},
    });
  });
});

describe('--replace leaves a store that is named', () => {
  const release = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };
  const holding = (...extraObjects) => ({ ...release, spec: { values: { extraObjects } } });
  const storesAfter = async (files, keep = []) => {
    const { cwd, read } = folderWith({ 'store.yaml': store, ...files });
    const { faults, notes } = await replacedIn(cwd, {
      keep: keep.map((path) => join(cwd, path)),
    });
    return { faults, notes, kinds: objectsIn(read('store.yaml')).map(({ kind }) => kind) };
  };
  const kinds = ['ExternalBackend', 'SecretStore'];

  test.each([
    ["in a HelmRelease's values", { 'app.yaml': holding(secret) }],
    ['in text among those', { 'app.yaml': holding(stringify(secret)) }],
    ["in a chart's values", { 'values.yaml': { extraObjects: [secret] } }],
    [
      'within another object of a template',
      { 'Chart.yaml': '', 'templates/app.yaml': `${stringify(holding(secret))}# {{ .a }}\n` },
    ],
  ])('%s, and says so', async (_, files) => {
    const notes = expect.arrayContaining([
      expect.stringContaining("holds objects of ESO's"),
      expect.stringContaining('still names it'),
    ]);
    expect(await storesAfter(files)).toEqual({ faults: [], notes, kinds });
  });

  test('in a kept file that cannot be read', async () => {
    const files = { 'old/db.yaml': `{% if a %}\n${stringify(secret)}{% endif %}\n` };
    expect(await storesAfter(files, ['old'])).toMatchObject({ faults: [], kinds });
  });

  test('and drops one that is not', async () => {
    const other = { ...secret, spec: { secretStoreRef: { name: 'other' } } };
    expect((await storesAfter({ 'app.yaml': holding(other) })).kinds).toEqual(['ExternalBackend']);
  });
});

describe('--keep:', () => {
  const other = eso('SecretStore', 'other', { provider: { akeyless: {} } });
  const reader = eso('ExternalSecret', 'key', {
    ...secret.spec,
    secretStoreRef: { name: 'other' },
  });
  const files = { 'a.yaml': stream(store, secret), 'old/b.yaml': stream(other, reader) };

  test('what is kept is no error, nor is what names a kept store, and the tally comes last', async () => {
    const folder = folderWith(files);
    const { status, stderr } = await outrigger(
      ['import', '--write', '--keep', 'secretstore/shop/oth*', '.'],
      folder,
    );
    expect(status).toBe(0);
    expect(stderr).toMatch(/\nOf 4 objects, 2 imported, 2 kept with ESO, 0 refused\.\n$/);
    expect(folder.read('old/b.yaml')).toBe(files['old/b.yaml']);
    expect((await importedIn(folder.cwd)).tally).toMatchObject({ importedBefore: 2, refused: 2 });
  });

  test('a kept folder may hold what cannot be read, which then holds nothing back', async () => {
    const { cwd } = folderWith({ ...files, 'old/kustomization.yaml': '{% if a %}\n- b: %' });
    expect((await importedIn(cwd)).tally).toMatchObject({ refused: 4 });
    expect(await importedIn(cwd, { keep: [join(cwd, 'old')] })).toMatchObject({
      faults: [],
      tally: { imported: 2, kept: 2 },
    });
  });

  test('--replace leaves the store of a kept object, until that is imported too', async () => {
    const { cwd, read } = folderWith({ 'a.yaml': stream(store, secret) });
    const theirs = () =>
      objectsIn(read('a.yaml')).flatMap(({ apiVersion, kind }) =>
        apiVersion === store.apiVersion ? kind : [],
      );
    await replacedIn(cwd, { keep: ['ExternalSecret/db'] });
    expect(theirs()).toEqual(['SecretStore', 'ExternalSecret']);
    await replacedIn(cwd);
    expect(theirs()).toEqual([]);
  });

  test('what names a kept store is kept, though that store is not among the files', async () => {
    const { cwd } = folderWith({ 'a.yaml': stream(store, secret, reader) });
    expect(await importedIn(cwd, { keep: ['SecretStore/shop/other'] })).toMatchObject({
      faults: [],
      tally: { imported: 2, kept: 1 },
    });
  });

  test('a pattern that names no object stops --write, and is noted without it', async () => {
    const { cwd } = folderWith({ 'a.yaml': files['a.yaml'] });
    const keep = ['ExternalSecret/bd'];
    const message = '--keep ExternalSecret/bd names no object';
    await expect(importedIn(cwd, { keep })).rejects.toThrow(message);
    expect((await keysGrantedIn(cwd, { keep })).notes).toEqual([expect.stringContaining(message)]);
  });

  test('an entry that is neither a path nor a pattern is an error', async () => {
    await expect(importedIn('.', { keep: ['aps/shop'] })).rejects.toThrow('no such file or folder');
  });
});
