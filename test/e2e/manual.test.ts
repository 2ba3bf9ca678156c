// Follows Start and the guides on the stack of `npm start`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { usualCache } from '../../src/local/tools.ts';
import { announceRecord, saveLog } from '../support/aws/aws-calls.ts';
import { eventually } from '../support/eventually.ts';
import { commandsOf, pagesOnOneStack, Terminal } from '../support/manual.ts';
import { descendantsOf, stillRunning } from '../support/programs/command.ts';

announceRecord('manual');

const root = mkdtempSync(join(tmpdir(), "outrigger it's "));
/** Stands for a clone, so that the pages' files land outside this one. */
const cwd = join(root, 'clone');
const envFile = join(cwd, '.outrigger/local/env');
const terminal = () => new Terminal({ cwd, env: { HOME: root, OUTRIGGER_CACHE: usualCache() } });
const shell = (script) => execFileSync('sh', ['-ec', script], { cwd, encoding: 'utf8' });
const first = terminal();
let stack;

beforeAll(async () => {
  mkdirSync(cwd);
  for (const name of ['package.json', 'outrigger.yaml', 'bin', 'examples'])
    symlinkSync(resolve(name), join(cwd, name));
  await first.follow(commandsOf('docs/start/laptop.md'));
  [stack] = first.running;
}, 300_000);
afterAll(async () => {
  await first.close('SIGTERM');
  rmSync(root, { recursive: true });
});

test('the example runs, and the hints work', async () => {
  expect(stack.output).toMatch(/east .* password=third .*\n.*west .* password=third/);
  const exported = readFileSync(envFile, 'utf8').trim().split('\n');
  expect(exported.map((line) => /^export (\w+)='.*'$/.exec(line)[1])).toEqual(
    expect.arrayContaining([
      'KUBECONFIG',
      'PATH',
      'AWS_ENDPOINT_URL',
      'AWS_REGION',
      'AWS_ACCESS_KEY_ID',
      'AWS_EC2_METADATA_DISABLED',
      'VAULT_ADDR',
      'VAULT_TOKEN',
      'CONSUL_HTTP_ADDR',
      'GCP_SECRETS_URL',
      'AZURE_VAULT_URL',
    ]),
  );
  const hints = stack.output.slice(
    stack.output.indexOf('try:') + 4,
    stack.output.indexOf('Logs are in'),
  );
  const shown = shell(`export HOME="$PWD"; ${hints}`);
  expect(shown).toMatch(/externalsecret.outrigger.dev\/db +aws +db +1 +True +Synced/);
  expect(shown).toMatch(/west +default +ExternalSecret\/db .* Current/);
  expect(shown).toContain('The backend to read from.');
  const inEnv = (command) => shell(`export HOME="$PWD"; . .outrigger/local/env; ${command}`);
  await eventually(() =>
    expect(inEnv("kubectl --context east get secret db -o jsonpath='{.data.password}'")).toBe(
      btoa('mine'),
    ),
  );
  for (const name of ['google-db', 'azure-db']) {
    const command = `kubectl --context east get secret ${name} -o jsonpath='{.data.password}'`;
    await eventually(() => expect(inEnv(command)).toBe(btoa('mine')));
  }
  expect(inEnv('helm version; outrigger --help')).toMatch(/Version:"v[^]*Usage: outrigger/);
  const may = (what) => inEnv(`kubectl auth can-i patch ${what} -A --as outrigger-functions`);
  expect(['deployments', 'validatingwebhookconfigurations'].map(may)).toEqual(['yes\n', 'yes\n']);
  inEnv(`kubectl apply -f ${resolve('examples/access/clusters.yaml')}`);
  inEnv('kubectl wait clusters.access.outrigger.dev --all --for=condition=Ready');
  inEnv('vault kv put secret/db password=from-vault; consul kv put db/password from-consul');
  expect(inEnv('vault kv get -field=password secret/db')).toBe('from-vault');
  expect(inEnv('curl -s "$CONSUL_HTTP_ADDR/v1/kv/db/password?raw"')).toBe('from-consul');
  inEnv(`kubectl apply -f - <<EOF
    { apiVersion: outrigger.dev/v1, kind: ExternalBackend, metadata: { name: consul },
      spec: { provider: { consul: { server: "$CONSUL_HTTP_ADDR" } } } }\nEOF`);
  inEnv('kubectl wait externalbackend/consul --for=condition=Ready');
  inEnv(`kubectl apply -f - <<EOF
    { apiVersion: outrigger.dev/v1, kind: ExternalSecret, metadata: { name: plain },
      spec: { backendRef: { name: consul }, data: [{ secretKey: a, remoteRef: { key: db/password } }],
        target: { manifest: { apiVersion: v1, kind: ConfigMap } } } }\nEOF`);
  inEnv('kubectl wait externalsecrets.outrigger.dev/plain --for=condition=Ready');
  expect(inEnv("kubectl get configmap plain -o jsonpath='{.data.a}'")).toBe('from-consul');
  expect(readFileSync(join(dirname(envFile), 'logs/vault-audit.log'), 'utf8')).toContain(
    '"path":"secret/data/db"',
  );
});

test.each(pagesOnOneStack)(
  '%s works as written',
  async (page) => {
    const second = terminal();
    await second.run('. .outrigger/local/env');
    await second.follow(commandsOf(page)).finally(() => second.close());
  },
  240_000,
);

test('a signal ends every process', async () => {
  const processes = descendantsOf(stack);
  expect(processes.length).toBeGreaterThan(10);
  expect(await first.close()).toEqual([0]);
  expect(stillRunning(processes)).toEqual([]);
  expect(readdirSync(dirname(envFile))).toEqual(['logs']);
  saveLog('manual', join(dirname(envFile), 'logs/aws.log'));
});
