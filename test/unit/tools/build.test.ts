import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { importFunction } from '../../../bench/workloads/cold-start.ts';
import { buildApp } from '../../../src/tools/build/build-app.ts';
import { writeBundle } from '../../../src/tools/build/bundling/bundles.ts';
import { finished, start } from '../../support/programs/command.ts';
import { environmentOf, ofKind, queueUrl, render } from '../../support/programs/helm.ts';

const root = mkdtempSync(join(tmpdir(), "outrigger it's #1 "));
afterAll(() => rmSync(root, { recursive: true }));

function folderWith(files) {
  const folder = mkdtempSync(join(root, 'app-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const outrigger = (cwd, ...args) => finished(start(resolve('bin/outrigger'), args, { cwd }));
const widgets = readFileSync('test/fixtures/widget-app.ts', 'utf8');
const withField = (schema) => widgets.replace('spec: z.object({', `$& extra: ${schema},`);

test.concurrent.each([
  [
    'never finishes loading',
    'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);',
    /^app.ts does not load: .* after 10 s.$/,
  ],
  ['has a syntax error', '\nconst = 1;', /does not compile[^]* app.ts:2:6:/],
  [
    'imports what is not there',
    "import 'outrigger/nope';",
    /no module "outrigger\/nope"[^]* app.ts:1:7:/,
  ],
  ['has no default export', 'export const app = 1;', /^app.ts needs `export default defineApp/],
  [
    'throws as it loads',
    "\nthrow new Error('No.');",
    /^app.ts does not load: No.\n +at app.ts:2:7$/,
  ],
  ['exits as it loads', 'process.exit(0);', /^app.ts does not load: it ended the process/],
  ['has a schema that no CRD can hold', withField('z.date()'), /^app.ts .*\n +spec.extra: .*Date/],
])('an app that %s is refused, with its file named', async (_, source, message) => {
  const file = join(folderWith({ 'app.ts': source }), 'app.ts');
  await expect(buildApp(file)).rejects.toThrow(message);
});

test.concurrent('a frame names its file as it is spelled on disk', async () => {
  const folder = folderWith({ 'app.ts': "import './é 100%.ts';", 'é 100%.ts': 'null.x;' });
  await expect(buildApp(join(folder, 'app.ts'))).rejects.toThrow('at é 100%.ts:1:');
});

test.concurrent('a bundle is the same wherever its app is', async () => {
  const files = { 'package.json': '{}', 'src/app.ts': widgets };
  const deeper = Object.entries(files).map(([name, content]) => [`a/b/${name}`, content]);
  const [one, other] = await Promise.all(
    [join(folderWith(files), 'src'), join(folderWith(Object.fromEntries(deeper)), 'a/b/src')].map(
      (folder) => buildApp(join(folder, 'app.ts')),
    ),
  );
  expect(one.reconcile.code === other.reconcile.code).toBe(true);
  expect(one.reconcile.map === other.reconcile.map).toBe(true);
  const { sources } = JSON.parse(one.reconcile.map);
  expect(sources.filter((source) => !source.startsWith('node_modules/'))).toEqual(['src/app.ts']);
});

test.concurrent('an app may await an import at its top level, and gets its default export', async () => {
  const cwd = folderWith({
    'package.json': '{}',
    'app.ts': `console.log((await import('./late.ts')).default);\n${widgets}`,
    'late.ts': "export default 'late';",
  });
  const folder = await writeBundle(
    (await buildApp(join(cwd, 'app.ts'))).reconcile,
    join(cwd, 'out'),
  );
  expect((await importFunction(folder)).stdout).toBe('late\n');
});

test.concurrent('build takes any TypeScript, names the roles after the package, and keeps what is in --out', async () => {
  const cwd = folderWith({
    'package.json': '{ "name": "@acme/Widgets" }',
    'src/app.ts': `import { Switch } from './switch';\n${withField('z.enum(Switch)')}`,
    'src/switch.ts':
      "export enum Switch { On = 'on' }\nconsole.log('noise'); setInterval(() => {}, 1e3);",
    'out/chart/generated/app.yaml': '',
    'out/chart/generated/crds/dropped.example.com.json': '{}',
    'out/chart/mine.yaml': '',
  });
  expect(await outrigger(cwd, 'build', '--out', 'out')).toMatchObject({ status: 0 });

  const objects = await render(join(cwd, 'out/chart'), { queueUrl }, 'ops');
  const crds = ofKind(objects, 'CustomResourceDefinition').map(({ spec }) => spec);
  expect(crds.map(({ names }) => names.kind)).toEqual(['Widget']);
  const { properties } = crds[0].versions[0].schema.openAPIV3Schema.properties.spec;
  expect(properties.extra.enum).toEqual(['on']);
  expect(ofKind(objects, 'ClusterRoleBinding').flatMap(({ subjects }) => subjects)).toMatchObject([
    { kind: 'ServiceAccount', name: 'acme-widgets-watcher', namespace: 'ops' },
    { kind: 'User', name: 'acme-widgets-functions' },
  ]);
  expect(JSON.parse(environmentOf(objects).OUTRIGGER_KINDS)).toContainEqual(
    expect.objectContaining({ kind: 'Widget' }),
  );
  const watcher = readFileSync(join(cwd, 'out/bundles/watcher/index.mjs'), 'utf8');
  expect(ofKind(objects, 'ConfigMap')[0].data['index.mjs'] === watcher).toBe(true);
  expect(readdirSync(join(cwd, 'out/bundles'))).toEqual([
    'controller',
    'notify',
    'receive',
    'reconcile',
    'register',
    'watcher',
  ]);
  expect(readdirSync(join(cwd, 'out/chart'))).toContain('mine.yaml');
});

test.concurrent.each([
  [['build', '--app', 'broken.ts'], 'broken.ts:1:6'],
  [['build'], 'There is no file src/app.ts'],
  [['build', '--name', 'My App'], '--name must be'],
  [['init', '.'], '. is not empty: it holds broken.ts'],
  [['init', 'broken.ts'], 'not a directory'],
])('%j exits 1, says why and writes nothing', async (args, why) => {
  const cwd = folderWith({ 'broken.ts': 'const = 1;' });
  const { status, output } = await outrigger(cwd, ...args);
  expect([status, output]).toEqual([1, expect.stringContaining(why)]);
  expect(output).toMatch(/^\noutrigger: /);
  expect(readdirSync(cwd)).toEqual(['broken.ts']);
});

test.concurrent('exec hands over its arguments and its status untouched', async () => {
  const script = 'console.log(process.version, process.argv[1]); process.exit(7)';
  expect(await outrigger(root, 'exec', '--', 'node', '-e', script, '$HOME *')).toEqual({
    status: 7,
    output: expect.stringMatching(/^v24\S+ \$HOME \*\n$/),
  });
});
