import { describe, expect, test } from '@jest/globals';
import { forgetDelayed } from '../../../bench/queues.ts';
import { tables } from '../../../src/local/aws/resources.ts';
import { jsonLines } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { emptyTable } from '../../support/reset.ts';

export default function suite(fleet) {
  fleet.startSuite('outages', { settings: { recheckSeconds: 2, longestRetrySeconds: 8 } });

  async function synced(tenant, name, key, spec) {
    await tenant.externalSecret(name, key, spec);
    await tenant.expectReady('ExternalSecret', name);
  }

  async function metric({ watcherUrl }, name) {
    const text = await (await fetch(`${watcherUrl}/metrics`)).text();
    return Number(new RegExp(`^outrigger_${name} (.*)$`, 'm').exec(text)[1]);
  }

  describe.each([
    [
      'SecretsManager',
      'shared',
      (SecretId) => fleet.secrets.deleteSecret({ SecretId, ForceDeleteWithoutRecovery: true }),
    ],
    ['ParameterStore', '/shared', (Name) => fleet.parameters.deleteParameter({ Name })],
  ])('in %s', (service, root, remove) => {
    test('a dropped change event is caught by the version check, which wakes only its readers and reports it', async () => {
      await fleet.stop('eventbridge');
      const east = await fleet.settledTenant(service);
      const key = `${root}/unannounced`;
      for (const name of ['unannounced', 'steady', 'hourly'])
        await fleet.put(`${root}/${name}`, 'one');
      await synced(east, 'db', key, { refreshInterval: '2s' });
      await synced(east, 'steady', `${root}/steady`, { refreshInterval: '2s' });
      await synced(east, 'hourly', `${root}/hourly`);
      await eventually(async () => {
        const checks = (await fleet.checks()).filter(({ ref }) => ref.key === key);
        expect(checks).toMatchObject([{ verified: expect.any(String) }]);
      });

      await fleet.put(`${root}/hourly`, 'two');
      await fleet.put(key, 'two');
      await east.expectData('Secret', 'db', { value: 'two' });
      await remove(key);
      await east.expectFailure('ExternalSecret', 'db', 'KeyNotFound');
      await fleet.put(key, 'three');
      await east.expectData('Secret', 'db', { value: 'three' });

      await eventually(() => {
        const lines = jsonLines(fleet.stack.workspace.logOf('notify'));
        const missed = lines.filter(({ message }) => message === 'No event came for a change');
        expect(missed.map(({ topic }) => topic)).toContainEqual(
          expect.stringMatching(`${service}.*${key}$`),
        );
      });

      expect(fleet.reconciles(east, 'ExternalSecret', 'steady')).toHaveLength(1);
      expect(await east.data('Secret', 'hourly')).toEqual({ value: 'one' });
      for (const name of ['db', 'steady']) await east.delete('ExternalSecret', name);
    });
  });

  test('a role that may read a secret but not describe it still gets its changes', async () => {
    await fleet.stop('eventbridge');
    const east = await fleet.settledTenant();
    await fleet.put('shared/opaque', 'one');
    fleet.failCalls('shared/opaque', 'AccessDeniedException', 'DescribeSecret');
    await synced(east, 'db', 'shared/opaque', { refreshInterval: '1s' });
    await fleet.put('shared/opaque', 'two');
    await east.expectData('Secret', 'db', { value: 'two' });
    await east.delete('ExternalSecret', 'db');
  });

  test('a change between a read and its record is not lost', async () => {
    const east = await fleet.settledTenant('ParameterStore');
    await fleet.put('/shared/racing', 'one');
    await fleet.stack.idle();
    const announced = () =>
      jsonLines(fleet.stack.workspace.logOf('notify')).filter(({ source }) =>
        source?.endsWith('/shared/racing'),
      );
    fleet.stack.front.intercept = async ({ action }) => {
      if (action !== 'GetParameter') return undefined;
      fleet.stack.front.intercept = undefined;
      await fleet.put('/shared/racing', 'two');
      await eventually(() => expect(announced()).toHaveLength(2));
      return {
        status: 200,
        json: { Parameter: { Value: 'one', Version: 1, LastModifiedDate: 1 } },
      };
    };
    await east.externalSecret('db', '/shared/racing');
    await east.expectData('Secret', 'db', { value: 'two' });
    await eventually(async () => {
      expect((await east.events('db')).map(({ reason }) => reason).sort()).toEqual([
        'Created',
        'Updated',
      ]);
    });
  });

  test.each([
    ['an old value', 'shared/lagging', true],
    ['"not found"', 'shared/newborn', false],
    ["a parameter's old value", '/shared/lagging', true],
    ['a parameter\'s "not found"', '/shared/newborn', false],
  ])('%s, served just after the event, is fixed by the second look', async (_, key, existed) => {
    const isParameter = key.startsWith('/');
    const [service, read, notFound] = isParameter
      ? ['ParameterStore', 'GetParameter', 'ParameterNotFound']
      : ['SecretsManager', 'GetSecretValue', 'ResourceNotFoundException'];
    const east = await fleet.settledTenant(service);
    let stale = { status: 400, json: { __type: notFound } };
    if (existed) {
      await fleet.put(key, 'one');
      // Or the event of its creation would count as a reconcile below.
      await fleet.stack.idle();
      await synced(east, 'db', key);
      await fleet.digested(await east.get('Secret', 'db'));
      stale = {
        status: 200,
        json: JSON.parse(fleet.backendCalls(key, read)[0].response),
      };
    }
    let lagging = true;
    const before = fleet.reconciles(east, 'ExternalSecret', 'db').length;
    const secondLook = Promise.withResolvers();
    fleet.stack.front.intercept = async ({ caller, action, request }) => {
      if (action === read && request.includes(key) && lagging) return stale;
      // Held back until the reader has had the stale answer.
      if (caller === 'notify' && request.includes('DelaySeconds') && request.includes(key))
        await secondLook.promise;
      return undefined;
    };
    await fleet.put(key, 'two');
    await fleet.sawCall(({ caller, request }) => caller === 'notify' && request.includes(key));
    if (!existed) await east.externalSecret('db', key);
    await eventually(() =>
      expect(fleet.reconciles(east, 'ExternalSecret', 'db').length).toBeGreaterThanOrEqual(
        before + 1,
      ),
    );
    lagging = false;
    secondLook.resolve();
    await east.expectData('Secret', 'db', { value: 'two' });
  });

  test("a key whose check fails holds up no other's, flaps no status, and is read by its reader instead", async () => {
    await fleet.stop('eventbridge');
    const east = await fleet.settledTenant();
    const intervals = { faulty: '1s', 'same-round': '1s', 'other-round': '2s' };
    fleet.stack.front.intercept = ({ action, request }) =>
      action === 'ListSecrets' || (action === 'DescribeSecret' && request.includes('shared/faulty'))
        ? { status: 400, json: { __type: 'InternalServiceError' } }
        : undefined;
    for (const [name, refreshInterval] of Object.entries(intervals)) {
      await fleet.put(`shared/${name}`, 'one');
      await synced(east, name, `shared/${name}`, { refreshInterval });
    }
    const backend = await east.get('ExternalBackend', 'aws');

    for (const name of Object.keys(intervals)) await fleet.put(`shared/${name}`, 'two');
    for (const name of Object.keys(intervals))
      await east.expectData('Secret', name, { value: 'two' });
    expect(await east.get('ExternalBackend', 'aws')).toEqual(backend);
    for (const name of Object.keys(intervals)) await east.delete('ExternalSecret', name);
  });

  test("a change of a backend's status alone wakes none of its readers", async () => {
    const east = await fleet.settledTenant('ParameterStore');
    await fleet.put('/shared/unmoved', 'one');
    await fleet.stack.idle();
    await synced(east, 'db', '/shared/unmoved');
    const wokenByBackend = () =>
      fleet
        .reconciles(east, 'ExternalSecret', 'db')
        .filter(({ wokenBy }) => wokenBy.some((cause) => cause.includes('ExternalBackend')));
    await fleet.digested(
      await east.edit('ExternalBackend', 'aws/status', { status: { observedGeneration: 0 } }),
    );
    expect(wokenByBackend()).toHaveLength(0);
    await fleet.digested(
      await east.edit('ExternalBackend', 'aws', { metadata: { annotations: { a: 'b' } } }),
    );
    expect(wokenByBackend()).toHaveLength(1);
  });

  test('while its registry entry is invalid, the messages of a cluster wait', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/waiting', 'value');
    const undo = await fleet.editRegistry('east', ({ grants }) => ({
      grants: [{ ...grants[0], secretsManager: ['${namespace}*'] }],
    }));
    await east.externalSecret('waiting', 'shared/waiting');
    await fleet.sawCall(({ request }) => /later.*waiting.*attempt/.test(request));
    await undo();
    await east.expectData('Secret', 'waiting', { value: 'value' });
  });

  test('a cluster that hangs does not delay the other', async () => {
    const [east, west] = await fleet.tenants('ParameterStore');
    await fleet.put('/shared/hanging', 'one');
    await fleet.stack.idle();
    // Its second look would count as a reconcile below.
    await forgetDelayed(fleet.stack);
    await fleet.stack.idle();
    for (const tenant of [east, west]) await synced(tenant, 'db', '/shared/hanging');
    await fleet.stack.idle();

    const { pid } = fleet.stack.component('apiserver-west');
    process.kill(pid, 'SIGSTOP');
    try {
      for (const value of ['two', 'three']) {
        await fleet.put('/shared/hanging', value);
        await east.expectData('Secret', 'db', { value });
      }
      // West's reconcile for the first rotation is still waiting for an answer.
      expect(fleet.reconciles(west, 'ExternalSecret', 'db')).toHaveLength(1);
    } finally {
      process.kill(pid, 'SIGCONT');
    }
    await west.expectData('Secret', 'db', { value: 'three' });
  });

  test('changes made while the watcher was down arrive after its restart', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/one', 'one');
    await fleet.put('shared/two', 'two');
    for (const name of ['changed', 'edited', 'deleted']) await synced(east, name, 'shared/one');
    await fleet.stack.idle();

    await fleet.stopWatcher('east');
    expect(jsonLines(fleet.stack.workspace.logOf('watcher-east')).at(-1)).toMatchObject({
      message: 'Stopped',
      unsent: 0,
    });
    await east.externalSecret('new', 'shared/one');
    await east.externalSecret('changed', 'shared/two');
    await east.edit('Secret', 'edited', { stringData: { value: 'tampered' } });
    await east.delete('Secret', 'deleted');
    await fleet.stack.idle();
    expect(await east.get('Secret', 'new')).toBeUndefined();

    await fleet.start('watcher-east');
    await east.expectData('Secret', 'changed', { value: 'two' });
    for (const name of ['new', 'edited', 'deleted'])
      await east.expectData('Secret', name, { value: 'one' });
  });

  test('a stopped cluster does not delay the other, burns nothing, and catches up', async () => {
    const [east, west] = await fleet.tenants();
    await fleet.put('shared/both', 'one');
    await fleet.stack.idle();
    for (const tenant of [east, west]) await synced(tenant, 'db', 'shared/both');

    await fleet.stop('apiserver-west');
    for (const value of ['two', 'three']) {
      await fleet.put('shared/both', value);
      await east.expectData('Secret', 'db', { value });
    }
    const afterHeartbeats = async (count) => {
      const failed = () =>
        jsonLines(fleet.stack.workspace.logOf('reconcile')).filter(
          ({ message }) => message === 'Heartbeat failed',
        ).length;
      const goal = failed() + count;
      await eventually(() => expect(failed()).toBeGreaterThanOrEqual(goal));
      return fleet.reconciles(west, 'ExternalSecret', 'db');
    };
    const passes = await afterHeartbeats(4);
    expect(passes.at(-1)).toMatchObject({ result: 'error', reason: 'KubernetesError' });
    expect(await afterHeartbeats(3)).toEqual(passes);
    expect((await fetch(`${west.cluster.watcherUrl}/readyz`)).status).toBe(503);

    await fleet.start('apiserver-west');
    await west.expectData('Secret', 'db', { value: 'three' });
    await eventually(async () =>
      expect((await fetch(`${west.cluster.watcherUrl}/readyz`)).status).toBe(200),
    );
    expect(await fleet.deadLetters(west.cluster.queue)).toEqual([]);
  });

  test('a lost ledger is noticed and rebuilt, and no target is rewritten', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/rebuilt', 'one');
    await synced(east, 'db', 'shared/rebuilt');
    await fleet.stack.idle();
    const target = await east.get('Secret', 'db');

    await fleet.stop('reconcile');
    await emptyTable(fleet.dynamo, tables.ledgerTable);
    await fleet.start('reconcile');
    await eventually(async () => {
      const edges = (await fleet.ledgerRows()).filter(({ pk }) =>
        /^edges#.*shared\/rebuilt$/.test(pk),
      );
      expect(edges).toMatchObject([{ version: expect.stringContaining('AWSCURRENT') }]);
    });
    expect(await east.get('Secret', 'db')).toEqual(target);
    await fleet.put('shared/rebuilt', 'two');
    await east.expectData('Secret', 'db', { value: 'two' });
  });

  test('while DynamoDB is down, messages are put off: none is lost, blocked or dead-lettered', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/patient', 'value');
    await fleet.stack.idle();
    const sawCall = (pattern) =>
      fleet.sawCall(({ action, request }) => pattern.test(action + request));
    await fleet.stop('dynamodb');
    await east.externalSecret('patient', 'shared/patient');
    await sawCall(/later.*patient.*attempt/);
    await sawCall(/^ChangeMessageVisibility/);

    await fleet.start('dynamodb');
    await east.expectData('Secret', 'patient', { value: 'value' });
    expect(await fleet.deadLetters(east.cluster.queue)).toEqual([]);
  });

  test('while SQS is down, the watcher keeps its events and says that it is not ready', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/kept', 'value');
    await fleet.stack.idle();
    fleet.stack.front.intercept = ({ caller }) =>
      caller === 'watcher-east'
        ? { status: 503, json: { __type: 'ServiceUnavailable' } }
        : undefined;
    await east.externalSecret('db', 'shared/kept');
    await eventually(async () => {
      expect(await (await fetch(`${east.cluster.watcherUrl}/readyz`)).text()).toBe(
        'cannot send to the queue\n',
      );
    });
    expect((await fetch(`${east.cluster.watcherUrl}/healthz`)).status).toBe(200);
    expect(await metric(east.cluster, 'send_failures_total')).toBeGreaterThan(0);

    fleet.stack.front.intercept = undefined;
    await east.expectData('Secret', 'db', { value: 'value' });
  });

  test("the Lease's age on /metrics grows while the functions are down", async () => {
    const age = () => metric(fleet.cluster('east'), 'lease_age_seconds');
    await fleet.stop('reconcile');
    await eventually(async () => expect(await age()).toBeGreaterThan(4));
    await fleet.start('reconcile');
    await eventually(async () => expect(await age()).toBeLessThan(4));
  });

  test.each(['secretsmanager', 'sts'])(
    'a backend is Ready only if it was reached: not while %s is down',
    async (service) => {
      const [east] = await fleet.namespaces();
      // Only a tenant's calls: the functions need both for their kubeconfigs too.
      fleet.stack.front.intercept = (call) =>
        call.service === service && !/outrigger_clusters|_access_/.test(call.request)
          ? { status: 503, json: { __type: 'ServiceUnavailable' } }
          : undefined;
      await east.backend();
      await east.expectFailure('ExternalBackend', 'aws', 'BackendUnavailable');
      fleet.stack.front.intercept = undefined;
      await east.expectReady('ExternalBackend', 'aws');
    },
  );

  test('the other components come back from a stop with their state too', async () => {
    const east = await fleet.settledTenant();
    await fleet.put('shared/survivor', 'one');
    await synced(east, 'db', 'shared/survivor');
    await fleet.stack.idle();

    await fleet.stop('secretsmanager');
    await expect(fleet.put('shared/survivor', 'lost')).rejects.toThrow();
    for (const name of ['secretsmanager', 'notify', 'controller-manager-east', 'etcd', 'sqs']) {
      await fleet.stop(name);
      await fleet.start(name);
    }
    await fleet.put('shared/survivor', 'two');
    await east.expectData('Secret', 'db', { value: 'two' });
    await east.delete('ExternalSecret', 'db');
    await east.expectGone('Secret', 'db');
  });
}
