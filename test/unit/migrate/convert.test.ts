import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseAllDocuments, stringify } from 'yaml';
import { joinTexts } from '../../../src/tools/convert/manifest-text.ts';
import { inServedVersion } from '../../../src/shared/kube/legacy/convert.ts';
import { convertText } from '../../../src/tools/convert/objects.ts';
import { legacyObjects as old, restrictedPolicy } from '../../support/objects/legacy.ts';

function convert(...texts) {
  const findings = { warnings: [], errors: [] };
  const text = joinTexts(texts.flatMap((each) => convertText('in', each, findings)));
  const values = () =>
    parseAllDocuments(text, { version: '1.1' }).flatMap((each) => each.toJS() ?? []);
  return { ...findings, text, values };
}

const run = (args, input) =>
  spawnSync(process.execPath, ['src/cli/main.ts', 'convert', ...args], { input, encoding: 'utf8' });

const objects = Object.values(old);
const served = objects.map((each) => inServedVersion(each));
const other = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' } };

test('the example gives what the manual shows, with its warnings apart, and converts no further', () => {
  const { status, stdout, stderr } = run(['examples/legacy.yaml']);
  expect(status).toBe(0);
  expect(readFileSync('docs/reference/apply.md', 'utf8')).toContain(stderr);
  expect(convert(stdout)).toMatchObject({ text: stdout, warnings: [] });
  expect(
    convert(stdout)
      .values()
      .map(({ kind }) => kind),
  ).toEqual(['Deployment', 'Service', 'Ingress']);
});

test('what has no safe mapping is listed with its line, and nothing is printed', () => {
  const unsafe = [
    { ...old.Deployment, spec: { rollbackTo: {} } },
    other,
    { ...old.ReplicaSet, spec: {}, metadata: { name: '\u001b[2J' } },
  ];
  expect(run(['-'], unsafe.map((each) => stringify(each)).join('---\n'))).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(
      /input:7: Deployment old: spec.rollbackTo: .*\nstandard input:18: ReplicaSet \\u001b\[2J: /,
    ),
  });
});

test.each([
  ['documents', objects.map((each) => stringify(each)).join('---\n')],
  [
    'documents saved on Windows',
    objects
      .map((each) => `---\n${stringify(each)}`)
      .join('')
      .replaceAll('\n', '\r\n'),
  ],
  ['a List', stringify({ apiVersion: 'v1', kind: 'List', items: [restrictedPolicy, ...objects] })],
  [
    'a List in JSON',
    JSON.stringify(
      { apiVersion: 'v1', kind: 'List', items: [...objects, restrictedPolicy] },
      null,
      '\t',
    ),
  ],
])('%s give the same objects', (_, text) => {
  expect(
    convert(text)
      .values()
      .flatMap((each) => each.items ?? each),
  ).toEqual(served);
});

test('JSON stays JSON, with its digits, unless it is joined to YAML', () => {
  const big = JSON.stringify(old.NetworkPolicy).replace(
    '"podSelector"',
    '"big":12345678901234567890,$&',
  );
  const { text, warnings } = convert(
    `${JSON.stringify(other)}${big}\n\n${JSON.stringify(restrictedPolicy)}`,
  );
  expect(text).toMatch(
    /^\{"apiVersion":"v1".*\}\n\{\n {2}"apiVersion": "networking[^]*12345678901234567890[^]*\}\n$/,
  );
  expect(warnings[0]).toMatch(/^in:3: PodSecurityPolicy strict: /);
  expect(convert(JSON.stringify(old.Ingress), stringify(other)).values()).toEqual([
    inServedVersion(old.Ingress),
    other,
  ]);
});

test("the API server's own list gets items that say what they are", () => {
  const { apiVersion, kind, ...item } = old.Ingress;
  expect(convert(stringify({ apiVersion, kind: `${kind}List`, items: [item] })).values()).toEqual([
    { apiVersion: 'v1', kind: 'List', items: [inServedVersion(old.Ingress)] },
  ]);
});

test('a removed version that has no conversion, or a misspelt kind, passes with a warning', () => {
  const strays = [
    { ...old.Deployment, kind: 'deployment' },
    { ...other, apiVersion: 'batch/v1beta1' },
  ];
  const { values, warnings } = convert(...strays.map((each) => stringify(each)));
  expect(values()).toEqual(strays);
  expect(warnings).toEqual(Array(2).fill(expect.stringContaining('Convert it by hand')));
});

test('a document with nothing legacy stays as it was typed', () => {
  const typed = "# Kept.\napiVersion:   v1\nkind: ConfigMap\ndata: {a:   'b',   mode: 0644}\n";
  const text = `${typed}--- # Next.\n${stringify(old.NetworkPolicy)}---\n\n${typed}...\n# The end.\n`;
  const parts = convert(text).text.split(typed);
  expect(parts).toEqual([
    '',
    expect.stringMatching(/# Next[^]*networking.k8s.io/),
    '...\n# The end.\n',
  ]);
});

test('no comment is lost, wherever it stands, and none changes the result', () => {
  let count = 0;
  const commented = objects
    .map((each) => `---\n${stringify(each, { aliasDuplicateObjects: false })}`)
    .join('')
    .replace(
      /^( *)(.+)$/gm,
      (_, indent, line) => `${indent}# c${count++}.\n${indent}${line} # c${count++}.`,
    );
  const { text, values } = convert(commented);
  expect(values()).toEqual(served);
  expect(text.match(/# c\d+\./g).sort()).toEqual(commented.match(/# c\d+\./g).sort());
});

test('values keep their meaning and their spelling, and lists their indentation', () => {
  const volumes =
    "      volumes:\n      - secret: {defaultMode: 0400, optional: yes, secretName: 'no'}\n";
  const text = `apiVersion: extensions/v1beta1\nkind: ReplicaSet\nmetadata:\n  name: r\nspec:\n  template:\n    metadata:\n      labels: {a: 'on', b: '1.0'}\n    spec:\n${volumes}`;
  expect(convert(text).text).toContain(volumes);
  expect(convert(text).values()[0].spec.selector.matchLabels).toEqual({ a: 'on', b: '1.0' });
});

test('text that is nearly a number stays text', () => {
  const texts = ['.', 'e2', '-e1', '8e12345'];
  const labels = texts.map((each, index) => `l${index}: ${each}`).join(', ');
  const [{ spec }] = convert(
    `apiVersion: extensions/v1beta1\nkind: ReplicaSet\nmetadata: {}\nspec: {template: {metadata: {labels: {${labels}}}}}`,
  ).values();
  for (const each of [spec.selector.matchLabels, spec.template.metadata.labels])
    expect(Object.values(each)).toEqual(texts);
});

test('a block of text survives a wide indent, and documents stay apart however they are parted', () => {
  const policy =
    'apiVersion: extensions/v1beta1\nkind: NetworkPolicy\nmetadata:\n    annotations:\n        motd: |4\n              indented\n            b\n';
  const motds = convert(`${policy}...\n${policy}`, `%YAML 1.1\n---\n${policy}`)
    .values()
    .map(({ metadata }) => metadata.annotations.motd);
  expect(motds).toEqual(Array(3).fill('  indented\nb\n'));
});

test('an anchor may be used hundreds of times, but not to fill the memory', () => {
  const head = 'apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {}\n';
  const { text } = convert(
    `${head}spec:\n  rules:\n  - http: &h {paths: [backend: {serviceName: s, servicePort: 80}]}\n${'  - http: *h\n'.repeat(300)}`,
  );
  expect(text.match(/number: 80|\*h/g)).toHaveLength(301);
  const levels = Array.from(
    { length: 9 },
    (_, n) => `l${n + 1}: &l${n + 1} [${Array(10).fill(`*l${n}`)}]`,
  );
  expect(() => convert(`${head}l0: &l0 x\n${levels.join('\n')}`)).toThrow('Excessive alias count');
});

test('an alias keeps its value when what it stands for is converted', () => {
  const ingress = 'apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: i}\n';
  const [shared] = convert(
    `${ingress}spec:\n  backend: &b {serviceName: s, servicePort: 80}\n  rules: [http: {paths: [backend: *b, backend: {<<: *b, servicePort: 81}]}]`,
  ).values();
  const backends = [
    shared.spec.defaultBackend,
    ...shared.spec.rules[0].http.paths.map(({ backend }) => backend),
  ];
  expect(backends).toEqual(
    [80, 80, 81].map((number) => ({ service: { name: 's', port: { number } } })),
  );

  const labels =
    'apiVersion: extensions/v1beta1\nkind: ReplicaSet\nmetadata: {name: r, labels: &l {a: b}}\nspec: {template: {metadata: {labels: *l}}}';
  expect(convert(labels).text).toContain('labels: *l');
});

test.each([
  ['in:2: not valid YAML', 'a:\n  c: d: e\n'],
  ['Render it first', stringify(old.Ingress).replace('name: old', 'name: {{ .Release.Name }}')],
])('it says: %s', (message, text) => expect(() => convert(text)).toThrow(message));
