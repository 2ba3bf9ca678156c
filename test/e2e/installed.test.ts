import { execFileSync } from 'node:child_process';
import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { announceRecord, saveLog } from '../support/aws/aws-calls.ts';
import { descendantsOf, finished, start, stillRunning } from '../support/programs/command.ts';
import { eventually } from '../support/eventually.ts';
import { commandsOf, Terminal } from '../support/manual.ts';
import { queueUrl } from '../support/programs/helm.ts';

announceRecord('installed');

const root = mkdtempSync(join(tmpdir(), "outrigger it's "));
const cwd = join(root, 'My App');
afterAll(() => rmSync(root, { recursive: true }));

// Without the checkout's programs, and with the host's own Node.
const PATH = process.env.PATH.split(':')
  .filter((folder) => !folder.startsWith(resolve('.')) && !folder.endsWith('/node-24/bin'))
  .join(':');

async function succeeds(command, ...args) {
  const { status, output } = await finished(start(command, args, { cwd, env: { PATH } }));
  if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}:\n${output}`);
  return output;
}

const read = (file) => readFileSync(join(cwd, file), 'utf8');

const [create, check, startStack, ...useStack] = commandsOf('docs/guides/controller.md');
const terminal = new Terminal({
  cwd: resolve('.'),
  env: { PATH, APP: cwd, npm_config_prefer_offline: 'true', npm_config_audit: 'false' },
});

beforeAll(() => terminal.run(create.text.replaceAll('../greeter', '"$APP"')), 300_000);

test('a new app passes its type check and its test', () => terminal.paste(check));

test("every export loads, and its declarations hold in a user's app", async () => {
  // The optional peers, which the test above did without.
  for (const peer of ['aws-cdk-lib', 'constructs'])
    symlinkSync(resolve('node_modules', peer), join(cwd, 'node_modules', peer));
  const { exports } = JSON.parse(read('node_modules/outrigger/package.json'));
  const imports = Object.keys(exports).map((path) => `import '${join('outrigger', path)}';`);
  writeFileSync(join(cwd, 'all.ts'), imports.join('\n'));
  await succeeds('npx', 'outrigger', 'exec', '--', 'node', 'all.ts');
  const options = '--ignoreConfig --noEmit --strict --module nodenext --types node'.split(' ');
  // TypeScript 7, as 6 takes half a minute over the CDK's declarations.
  await succeeds(resolve('node_modules/.bin/tsc'), ...options, 'all.ts');
});

test('the installed package synthesises a cell for the app', async () => {
  writeFileSync(
    join(cwd, 'cell.ts'),
    `import { App, Stack } from 'aws-cdk-lib';
    import { Cell } from 'outrigger/cdk';
    const app = new App({ outdir: 'cdk.out' });
    const stack = new Stack(app, 'Mine', { env: { account: '123456789012', region: 'us-east-1' } });
    new Cell(stack, 'Cell', { app: 'src/app.ts' }).addCluster('east');
    app.synth();`,
  );
  await succeeds('node_modules/.bin/outrigger', 'exec', '--', 'node', 'cell.ts');
  const { Resources, Outputs } = JSON.parse(read('cdk.out/Mine.template.json'));
  expect(JSON.stringify(Outputs.CellEastValues)).toContain('my-app');
  const shipped = Object.values(Resources)
    .filter(({ Type }) => Type === 'AWS::Lambda::Function')
    .map(({ Properties }) =>
      read(`cdk.out/asset.${Properties.Code.S3Key.replace('.zip', '')}/index.mjs`),
    );
  expect(shipped.filter((code) => code.includes('Composed a greeting'))).toHaveLength(1);
});

test('the installed package makes the same app', async () => {
  await succeeds('npx', 'outrigger', 'init', '../again');
  expect(readdirSync(join(root, 'again'))).toContain('.gitignore');
  const packed = (app) =>
    execFileSync('sh', ['-c', 'tar -tzf vendor/*.tgz | sort'], { cwd: app, encoding: 'utf8' });
  expect(packed(join(root, 'again'))).toBe(packed(cwd));
});

describe('under `outrigger local --app`', () => {
  let local;
  let source;
  const shell = (script) =>
    execFileSync('sh', ['-ec', `export HOME="$PWD"; . .outrigger/local/env; ${script}`], {
      cwd,
      encoding: 'utf8',
    });
  const expectText = (name, text) =>
    eventually(() =>
      expect(
        shell(`kubectl get configmap ${name} --ignore-not-found -o jsonpath='{.data.text}'`),
      ).toBe(text),
    );

  /** Saves as editors do, by a rename, and waits for the terminal to answer. */
  async function save(file, content, answer) {
    const seen = local.output.length;
    writeFileSync(join(cwd, 'swap'), content);
    renameSync(join(cwd, 'swap'), join(cwd, file));
    await eventually(() => expect(local.output.slice(seen)).toMatch(answer));
  }

  beforeAll(async () => {
    source = read('src/app.ts');
    await terminal.paste(startStack);
    [local] = terminal.running;
  }, 240_000);
  afterAll(async () => {
    await terminal.close('SIGTERM');
    saveLog('installed', join(cwd, '.outrigger/local/logs/aws.log'));
  });

  test("the guide's and the README's commands work, and the controller's log is shown", async () => {
    await terminal.follow(useStack);
    const commands = read('README.md').split('```sh')[2].split('```')[0];
    expect(shell(commands)).toMatch(/Hello, Kubernetes!$/);
    await eventually(() =>
      expect(local.output).toMatch(
        /east greeting \S+\/hello Composed a greeting text="Hello, Kubernetes!"/,
      ),
    );
  });

  test('the example runs beside it, in the same folder', async () => {
    expect(await succeeds('npx', 'outrigger', 'local', '--once', '--delay', 'west=1h')).toMatch(
      /east .* password=third .*\n.*west .* password=first +delayed until/,
    );
    expect(shell('kubectl get greetings')).toContain('hello');
  }, 240_000);

  test("helm takes the chart that was made with the cell, beside the stack's own", async () => {
    const may = (verb) => `kubectl --context west --as my-app-functions auth can-i ${verb}`;
    shell(`helm --kube-context west install my-app cdk.out/charts/my-app --namespace ops \
      --create-namespace --disable-openapi-validation --set installCRDs=false,queueUrl=${queueUrl}`);
    await eventually(() => expect(shell(may('create configmaps'))).toBe('yes\n'));
    expect(shell(`! ${may('get secrets')}`)).toBe('no\n');
  });

  test('a broken save is told, and the last good build runs on', async () => {
    const badRule = ".meta({ 'x-kubernetes-validations': [{ rule: 'self >' }] }).default(";
    await save(
      'src/app.ts',
      source.replace('.default(', badRule).replace('Hello', 'Refused'),
      /src\/app.ts: Kubernetes refuses[^]*self >[^]*last good build/,
    );
    const importing = `import { word } from './word.ts';\n${source.replace('Hello', '${word()}')}`;
    await save('src/app.ts', importing, /Could not resolve ".\/word.ts"[^]*last good build/);
    shell('sed s/hello/second/ sample.yaml | kubectl apply --filename -');
    await expectText('second', 'Hello, Kubernetes!');
  });

  test('the next good save, of an imported file, gives every object a reconcile with the new code', async () => {
    await save('src/word.ts', "export const word = () => 'Ahoy';", /Reloaded/);
    for (const name of ['hello', 'second']) await expectText(name, 'Ahoy, Kubernetes!');
  });

  test('an exception names the file and line that threw it', async () => {
    const throwing = "export function word(): string {\n  throw new Error('No word.');\n}";
    await save(
      'src/word.ts',
      throwing,
      / greeting Greeting.*No word.*\n +at src\/word.ts:2:9\n +at src\/app.ts:\d+:\d+\n\S/,
    );
  });

  test('a save brings a new kind its CRD, rights and watch, and another CRD may be absent', async () => {
    const farewells = source
      .replaceAll('Greeting', 'Farewell')
      .replaceAll('greeting', 'farewell')
      .replace('Hello', 'Bye')
      .replace('{ defineApp,', '{ existingKind, defineApp,')
      .replace(
        'owns:',
        "reads: [existingKind({ apiVersion: 'example.org/v1', kind: 'Absent', plural: 'absents', namespaced: true })], owns:",
      );
    await save('src/app.ts', farewells, /Reloaded[^]*west does not serve Absent/);
    shell('sed "s/Greeting/Farewell/; s/hello/bye/" sample.yaml | kubectl apply --filename -');
    await expectText('bye', 'Bye, Kubernetes!');
    shell('kubectl delete farewell bye');
    await expectText('bye', '');
    expect(shell('kubectl get greetings --output name')).toMatch(/hello\n.*second/);
  });

  test('a second signal does not keep the first from ending every process', async () => {
    const children = descendantsOf(local);
    expect(children.length).toBeGreaterThan(10);
    local.child.kill('SIGINT');
    local.child.kill('SIGTERM');
    expect(await local.status).toBe(0);
    expect(stillRunning(children)).toEqual([]);
  });
});
