import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { Child } from '../../../src/local/child.ts';
import { podProcess } from '../../../src/local/kubernetes/pod.ts';
import { freePort } from '../../../src/local/ports.ts';
import { Namespace, readyOf } from '../../support/cluster.ts';
import { finished, start } from '../../support/programs/command.ts';
import { eventually } from '../../support/eventually.ts';
import { helm, podOf, queueUrl, render } from '../../support/programs/helm.ts';

export default function suite(fleet) {
  // The stack has installed the chart. These tests take that release through the rest of its life.
  fleet.startSuite('chart');

  const home = () => new Namespace(fleet.cluster('east'), 'outrigger-system');
  const installedPod = async () =>
    (await home().get('Deployment', 'outrigger-watcher')).spec.template;

  async function run(args, values) {
    const { kubeconfig } = fleet.cluster('east');
    const { status, output } = await helm([...args, '-n', home().name], values, kubeconfig);
    if (status !== 0) throw new Error(output);
    return output;
  }
  const release = (verb, values, name = 'outrigger') =>
    run(
      [verb, name, fleet.stack.releases.folder, '--values=-'].concat(
        verb === 'upgrade' ? '--reuse-values' : [],
      ),
      values,
    );

  /** Runs the commands of a page that the pattern's group finds. */
  async function follow(page, pattern) {
    const [, script] = pattern.exec(readFileSync(page, 'utf8'));
    const cwd = fleet.stack.workspace.state;
    const run = start('sh', ['-ec', script], { cwd, env: { ...fleet.stack.env, HOME: cwd } });
    expect(await finished(run)).toMatchObject({ status: 0 });
  }

  async function may(user, verb, resourceAttributes) {
    const spec = { user, resourceAttributes: { verb, ...resourceAttributes } };
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    return (await home().call('POST', path, { spec })).status.allowed;
  }

  async function syncedTenant() {
    const ns = await fleet.tenant();
    await fleet.put(`shared/${ns.name}`, 'one');
    await ns.externalSecret('db', `shared/${ns.name}`);
    await ns.expectData('Secret', 'db', { value: 'one' });
    return ns;
  }

  describe("the watcher's Pod", () => {
    test('passes a dry run under the restricted level, however it logs in and gets its code', async () => {
      const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
      await home().edit('Namespace', home().name, { metadata: { labels } });
      const dryRun = ({ spec }) =>
        home().call('POST', `${home().path('Pod')}?dryRun=All`, { metadata: { name: 'p' }, spec });
      const { spec } = await installedPod();
      await eventually(() =>
        expect(dryRun({ spec: { ...spec, securityContext: {} } })).rejects.toThrow('restricted'),
      );

      const aws = { roleArn: 'arn:aws:iam::123456789012:role/watcher' };
      const other = podOf(await render('chart', { queueUrl, aws, watcher: { image: 'mine:1' } }));
      for (const pod of [{ spec }, other]) expect(await dryRun(pod)).toMatchObject({ kind: 'Pod' });
    });

    test('has the command and the environment that the local stack runs', async () => {
      const [{ command, env }] = (await installedPod()).spec.containers;
      const { pid } = fleet.stack.component('watcher-east');
      const read = (file) =>
        readFileSync(`/proc/${pid}/${file}`, 'utf8')
          .replaceAll(/(?<=[\0=])[^\0=]*\/pod-east-\w+/g, '')
          .split('\0')
          .slice(0, -1);
      expect(read('cmdline').slice(1)).toEqual(command.slice(1));
      const ofKubelet =
        /^(KUBERNETES_SERVICE_\w+|OUTRIGGER_HOST|OUTRIGGER_PORT|PATH|HOME|GOGC|NODE_COMPILE_CACHE)=/;
      const comparable = (lines) => lines.filter((line) => !ofKubelet.test(line));
      expect(comparable(read('environ'))).toEqual(
        comparable(env.map(({ name, value }) => `${name}=${value}`)),
      );
    });

    test('runs no code but what the chart installed', async () => {
      const { args } = await podProcess(fleet.stack, fleet.cluster('east'), 0);
      const swapped = args.map((each) => (each.endsWith('index.mjs') ? 'package.json' : each));
      expect(await finished(start(process.execPath, swapped, {}))).toMatchObject({
        status: 1,
        output: expect.stringContaining('is not the code that the chart installed'),
      });
    });
  });

  test('the role view may read the kinds, and edit may write those that are namespaced', async () => {
    const [{ name: namespace }] = await fleet.namespaces();
    for (const name of ['view', 'edit']) {
      await home().apply('ClusterRoleBinding', name, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
        subjects: [{ kind: 'User', name }],
      });
    }
    const group = 'outrigger.dev';
    const secrets = { group, namespace, resource: 'externalsecrets' };
    await eventually(async () =>
      expect([
        await may('view', 'list', secrets),
        await may('edit', 'list', secrets),
        await may('edit', 'create', secrets),
        await may('view', 'create', secrets),
        await may('edit', 'patch', { ...secrets, subresource: 'status' }),
        await may('edit', 'create', { group, resource: 'clusterexternalsecrets' }),
      ]).toEqual([true, true, true, false, false, false]),
    );
  });

  test("the functions cannot make a Secret that gets a ServiceAccount's token, though others can", async () => {
    const [ns] = await fleet.namespaces();
    const create = (type, ...flags) => {
      const metadata = { name: 't', annotations: { 'kubernetes.io/service-account.name': 'a' } };
      const args = ['create', '-f-', '-n', ns.name, '--dry-run=server', '--context=east'];
      const run = start('kubectl', [...args, ...flags], { env: fleet.stack.env });
      run.child.stdin.end(JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata, type }));
      return finished(run);
    };
    const [token, asFunctions] = [
      'kubernetes.io/service-account-token',
      '--as=outrigger-functions',
    ];
    await eventually(async () =>
      expect((await create(token, asFunctions)).output).toContain('Outrigger may not write'),
    );
    expect([await create(token), await create('Opaque', asFunctions)]).toMatchObject([
      { status: 0 },
      { status: 0 },
    ]);
  });

  test('a token is minted for no account but those named, and status says what to add', async () => {
    const [ns] = await fleet.namespaces();
    const annotations = { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::123456789012:role/irsa' };
    await ns.apply('ServiceAccount', 'other', { metadata: { annotations } });
    const auth = { jwt: { serviceAccountRef: { name: 'other' } } };
    await ns.apply('ExternalBackend', 'aws', {
      spec: { provider: { aws: { service: 'SecretsManager', region: 'us-east-1', auth } } },
    });
    const refused = await ns.expectFailure('ExternalBackend', 'aws', 'NotPermitted');
    expect(readyOf(refused).message).toContain(`Add ${ns.name}/other to the chart's value`);

    await release('upgrade', {
      tokenAccounts: [`${ns.name}/other`],
      functions: { createServiceAccount: true },
    });
    await ns.expectReady('ExternalBackend', 'aws');
    const token = { resource: 'serviceaccounts', subresource: 'token', name: 'other' };
    expect(await may('outrigger-functions', 'create', { ...token, namespace: 'default' })).toBe(
      false,
    );
  });

  test("outside EKS, the manual's commands make a kubeconfig that the functions can use", async () => {
    await eventually(async () =>
      expect(await home().data('Secret', 'outrigger-functions')).toHaveProperty('token'),
    );
    await follow('docs/reference/chart.md', /## Outside EKS[^]*?```sh\n([^]*?)^aws /m);
    const secretId = 'outrigger_clusters/by-account';
    await fleet.put(
      secretId,
      readFileSync(`${fleet.stack.workspace.state}/functions.yaml`, 'utf8'),
    );
    const undo = await fleet.editRegistry('east', ({ access }) => ({
      access: { ...access, secretId },
    }));

    // The audit log has only what the usual user writes.
    const ns = await syncedTenant();
    expect(fleet.writes(ns.cluster).filter(({ namespace }) => namespace === ns.name)).toEqual([]);
    await undo();
  });

  test('a second replica doubles no write, and a change of Pods loses no event', async () => {
    const ns = await fleet.settledTenant();
    await fleet.put('shared/rolling', 'one');
    const port = await freePort();
    const second = new Child({
      ...(await podProcess(fleet.stack, ns.cluster, port)),
      command: process.execPath,
      log: fleet.stack.workspace.logOf('second-watcher'),
    });
    const names = [];
    const create = () => {
      names.push(`db-${names.length}`);
      return ns.externalSecret(names.at(-1), 'shared/rolling');
    };
    const meanwhile = async (work) => {
      await create();
      await Promise.all([work(), create()]);
      await create();
    };
    try {
      await meanwhile(() =>
        eventually(async () =>
          expect((await fetch(`http://127.0.0.1:${port}/readyz`)).ok).toBe(true),
        ),
      );
      await meanwhile(() => fleet.stop('watcher-east'));
      // No start has followed, so no resync has made up for a loss.
      for (const name of names) await ns.expectData('Secret', name, { value: 'one' });
      await meanwhile(() => fleet.start('watcher-east'));
    } finally {
      await meanwhile(() => second.stop(8000));
    }
    for (const name of names) await ns.expectData('Secret', name, { value: 'one' });
    await fleet.stack.idle();
    const written = fleet
      .writes(ns.cluster)
      .filter(({ namespace, resource }) => namespace === ns.name && resource === 'secrets');
    expect(written.map(({ name }) => name).sort()).toEqual(names.toSorted());
  });

  test('a second release is refused the CRDs, and told how to do without', async () => {
    await expect(release('install', { name: 'second', queueUrl }, 'second')).rejects.toThrow(
      /belongs to the release outrigger-system\/outrigger.*installCRDs=false/,
    );
  });

  test('an uninstall keeps every CRD, object and Secret, and a new install takes them up', async () => {
    const ns = await syncedTenant();
    const values = JSON.parse(await run(['get', 'values', 'outrigger', '--output=json']));
    const before = await ns.get('Secret', 'db');
    await fleet.stop('watcher-east');
    await run(['uninstall', 'outrigger']);
    expect(await home().get('Deployment', 'outrigger-watcher')).toBeUndefined();
    await fleet.put(`shared/${ns.name}`, 'two');
    const { items } = await home().get('CustomResourceDefinition');
    expect(items.filter(({ metadata }) => !metadata.deletionTimestamp)).toHaveLength(20);
    expect(await ns.get('Secret', 'db')).toEqual(before);

    await release('install', values);
    await fleet.start('watcher-east');
    await ns.expectData('Secret', 'db', { value: 'two' });
    expect((await ns.get('Secret', 'db')).metadata.uid).toBe(before.metadata.uid);
  });

  test('with `namespaces`, Roles alone serve those, and the others keep their Secrets', async () => {
    const [inside, outside] = [await syncedTenant(), await syncedTenant()];
    await release('upgrade', { namespaces: [inside.name], tokenAccounts: [] });
    await fleet.stop('watcher-east');
    await fleet.start('watcher-east');
    for (const kind of ['ClusterRole', 'ClusterRoleBinding']) {
      const { items } = await home().get(kind);
      expect(items.filter(({ metadata }) => metadata.name.startsWith('outrigger'))).toEqual([]);
    }

    for (const ns of [outside, inside]) await fleet.put(`shared/${ns.name}`, 'two');
    await inside.expectData('Secret', 'db', { value: 'two' });
    await inside.externalSecret('new', `shared/${inside.name}`);
    await inside.expectData('Secret', 'new', { value: 'two' });
    await inside.externalSecret('wide', 'shared/db', {
      backendRef: { kind: 'ClusterExternalBackend', name: 'aws' },
    });
    const refused = await inside.expectFailure('ExternalSecret', 'wide', 'NotPermitted');
    expect(readyOf(refused).message).toContain('`namespaces`');
    expect(await outside.data('Secret', 'db')).toEqual({ value: 'one' });
    await eventually(async () =>
      expect(await fleet.ledgerRowsOf(`${outside.name}/db`)).toEqual([]),
    );
    expect(await fleet.deadLetters(inside.cluster.queue)).toEqual([]);
  });

  test("the manual's way to be rid of the CRDs leaves every Secret, with no owner", async () => {
    const secrets = async () => (await home().call('GET', '/api/v1/secrets')).items;
    await run(['uninstall', 'outrigger']);
    const before = await secrets();
    expect(before.filter(({ metadata }) => metadata.ownerReferences).length).toBeGreaterThan(10);
    await follow('docs/reference/deployment.md', /## Uninstalling[^]*?```sh\n([^]*?)```/);
    expect((await home().get('CustomResourceDefinition')).items).toEqual([]);
    expect(
      (await secrets()).map(({ metadata }) => [metadata.uid, metadata.ownerReferences]),
    ).toEqual(before.map(({ metadata }) => [metadata.uid, undefined]));
  });
}
