import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { awsStore } from '../../support/objects/eso.ts';
import { eso, folderWith, objectsIn } from '../../support/import.ts';
import { helm } from '../../support/programs/helm.ts';
import { importedIn } from './repository.ts';

const secret = `apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: NAME
spec:
  secretStoreRef:
    name: {{ .Values.store }}
    kind: ClusterSecretStore
  data:
    - secretKey: password
      remoteRef:
        key: {{ printf "%s/}}db" .Release.Name | quote }}
`;
const plainSecret = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: other\n';
const alpha = secret.replace('/v1', '/v1alpha1');
const withMetadata = (lines) => secret.replace('spec:\n', `${lines}\nspec:\n`);
const values = { store: 'aws', on: true, policy: 'Delete', names: ['a', 'b'], texts: { a: 'b' } };
const chart = (templates) => ({
  'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
  'app/values.yaml': stringify(values, { version: '1.1' }),
  ...Object.fromEntries(
    Object.entries(templates).map(([name, text]) => [
      `app/templates/${name}.yaml`,
      text.replaceAll('NAME', name),
    ]),
  ),
});

describe('Helm renders a successor beside an object that stands down, and then alone:', () => {
  const templates = {
    plain: secret,
    conditional: `{{- if .Values.on -}}\n${secret}{{- end }}\n`,
    windows: `\uFEFF${secret}`.replaceAll('\n', '\r\n'),
    unended: secret.trimEnd(),
    looped: `{{- range .Values.names }}\n---\n${secret.replace('NAME', 'NAME-{{ . }}').replaceAll(/ \.(?=[VR])/g, ' $.')}{{- end }}`,
    annotated: withMetadata(
      '  annotations:\n      {{- with .Values.texts }}\n      {{- toYaml . | nindent 6 }}\n      {{- end }}',
    ),
    labelled: withMetadata('  annotations: {}\n  labels: {{- toYaml .Values.texts | nindent 4 }}'),
    deleting: `${secret}  target:\n    creationPolicy: Owner\n    deletionPolicy: {{ .Values.policy }}\n`,
    branched: `${secret}  target:\n    {{- if .Values.on }}\n    deletionPolicy: Delete\n    {{- else }}\n    deletionPolicy: Retain\n    {{- end }}\n`,
    templated: `${secret}  target:\n    template:\n      data:\n        url: {{ \`"{{ .password }}"\` }}\n`,
    hashed: `${secret}  target:\n    template:\n      data:\n        conf: |\n          a\n          # end\n`,
    otherwise: `{{- if not .Values.on }}\n${plainSecret}{{- else }}\n---\n${secret}{{- end }}\n`,
    trailing: `${secret}    {{- range .Values.names }}\n    - { secretKey: x, remoteRef: { key: z } }\n    {{- end }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\n`,
  };
  const builds = [];

  beforeAll(async () => {
    const { cwd } = folderWith(chart(templates));
    const render = async () => {
      const { status, output } = await helm(['template', 'shop', join(cwd, 'app')]);
      if (status !== 0) throw new Error(output);
      builds.push(objectsIn(output));
    };
    await render();
    for (const replace of [false, false, true]) {
      const { faults } = await importedIn(cwd, { replace });
      if (faults.length > 0) throw new Error(faults.join('\n'));
      await render();
    }
  });

  test.each(Object.keys(templates))('%s', (name) => {
    const [before, beside, again, alone] = builds.map((objects) =>
      objects.filter(({ metadata }) => metadata.name.startsWith(name)),
    );
    const marked = (metadata, mark) => ({
      ...metadata,
      annotations: { ...metadata.annotations, [`outrigger.dev/${mark}`]: 'true' },
    });
    const ours = before.map(({ metadata, spec: { secretStoreRef, ...spec } }) => ({
      ...{ apiVersion: 'outrigger.dev/v1', kind: 'ExternalSecret' },
      metadata: marked(metadata, 'adopt'),
      spec: { ...spec, backendRef: { name: secretStoreRef.name, kind: 'ClusterExternalBackend' } },
    }));
    const theirs = before.map(({ metadata, spec, ...type }) => {
      const retains = spec.target?.deletionPolicy && { deletionPolicy: 'Retain' };
      const target = { ...spec.target, creationPolicy: 'None', ...retains };
      return { ...type, metadata: marked(metadata, 'superseded'), spec: { ...spec, target } };
    });
    expect(before).not.toEqual([]);
    expect(beside).toEqual(ours.flatMap((each, index) => [each, theirs[index]]));
    expect(again).toEqual(beside);
    expect(alone).toEqual(ours);
  });

  test('another document is rendered once', () => {
    const counts = builds.map((all) => all.filter(({ kind }) => kind === 'ConfigMap').length);
    expect(counts).toEqual([1, 1, 1, 1]);
  });
});

test.each([
  ["the store's kind", secret.replace('ClusterSecretStore', '{{ .Values.kind }}'), 8],
  ['the apiVersion', secret.replace('external-secrets.io/v1', '{{ .Values.version }}'), 1],
  ['a field of the spec', `${secret}  {{- toYaml .Values.more | nindent 2 }}\n`, 13],
  ['the target', `${secret}  target: {{ toJson .Values.target }}\n`, 13],
  ['a field of the target', `${secret}  target:\n    name: a\n{{ .Values.x | indent 4 }}\n`, 15],
  ['an if around the target', `${secret}  {{- if .a }}\n  target:\n    name: a\n  {{- end }}`, 13],
  ['annotations that may be {}', withMetadata('  annotations:\n    {{ toYaml .Values.a }}'), 6],
  ['another document', `${secret}{{ include "more" . }}\n`, 13],
  ['a named template', `{{ define "x" }}\n${secret}{{ end }}`, 1],
  ['the last line break', `${secret}  {{- if .a }}\n  refreshInterval: 1h\n  {{- end -}}`, 15],
])('an action in the way of %s is refused by its line', async (_, text, line) => {
  const { cwd } = folderWith(chart({ db: text }));
  expect(await importedIn(cwd)).toMatchObject({
    faults: [
      expect.stringMatching(new RegExp(`db.yaml:${line}: ExternalSecret db: .*keeps import from`)),
    ],
    changed: [],
    tally: { imported: 0, refused: 1 },
  });
});

test.each([
  ['after an else', `{{- if .a }}\n${plainSecret}{{- else }}\n${secret}{{- end }}\n`, 7],
  ['in a List', `apiVersion: v1\nkind: List\nitems:\n- ${secret.replaceAll('\n', '\n  ')}`, 4],
  ['whose v1alpha1 dataFrom an action writes', `${alpha}  dataFrom: {{ toJson .a }}\n`, 13],
  ['whose v1alpha1 template an action writes', `${alpha}  target:\n    template: {{ .a }}\n`, 14],
])('an object %s is refused by its line, and not passed over', async (_, text, line) => {
  expect(await importedIn(folderWith(chart({ db: text })).cwd)).toMatchObject({
    faults: [expect.stringContaining(`db.yaml:${line}: ExternalSecret db: `)],
    changed: [],
    tally: { imported: 0, refused: 1 },
  });
});

test('a store in a template is imported, and one that is refused holds back whatever may name it', async () => {
  const storeWith = (spec) =>
    stringify(eso('ClusterSecretStore', 'NAME-{{ .Values.store }}', spec));
  const good = folderWith(chart({ db: secret, store: storeWith(awsStore) }));
  expect(await importedIn(good.cwd)).toMatchObject({
    faults: [],
    notes: [],
    tally: { imported: 2 },
  });
  expect(good.read('app/templates/store.yaml')).toContain('kind: ClusterExternalBackend\n');

  const bad = folderWith(chart({ db: secret, store: storeWith({ provider: { other: {} } }) }));
  expect(await importedIn(bad.cwd)).toMatchObject({ changed: [], tally: { refused: 2 } });
});

test('--replace leaves the stores while a kept template cannot tell which it names', async () => {
  const store = eso('ClusterSecretStore', 'aws', awsStore);
  const { cwd, read } = folderWith({
    ...chart({ db: `${secret}{{ include "more" . }}` }),
    'store.yaml': store,
  });
  const { faults } = await importedIn(cwd, { keep: [join(cwd, 'app')], replace: true });
  expect(faults).toEqual([]);
  expect(objectsIn(read('store.yaml')).map(({ kind }) => kind)).toEqual([
    'ClusterExternalBackend',
    store.kind,
  ]);
});

test("a patch over the chart holds its object back, unless it suits the successor's fields too", async () => {
  const importedUnder = (path) => {
    const patch = stringify([{ op: 'replace', path, value: '1h' }]);
    const kustomization = {
      helmGlobals: { chartHome: '.' },
      helmCharts: [{ name: 'app' }],
      patches: [{ target: { kind: 'ExternalSecret' }, patch }],
    };
    const files = { ...chart({ db: secret }), 'kustomization.yaml': kustomization };
    return importedIn(folderWith(files).cwd);
  };
  expect((await importedUnder('/spec/refreshInterval')).faults).toEqual([]);
  expect(await importedUnder('/spec/secretStoreRef/name')).toMatchObject({
    faults: [expect.stringContaining("would not work for Outrigger's object")],
    changed: [],
  });
});
