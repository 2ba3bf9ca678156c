import { describe, expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

export default function suite(fleet) {
  // No retry comes within a test's time, so whatever arrives did not wait for one.
  fleet.startSuite('isolation', { settings: { firstRetrySeconds: 600 } });

  describe('grants', () => {
    test.each([
      ['SecretsManager', 'private/db'],
      ['SecretsManager', 'west/db'],
      ['SecretsManager', 'teams/other/db'],
      ['SecretsManager', 'outrigger_clusters/west'],
      [
        'SecretsManager',
        'arn:aws:secretsmanager:us-east-1:999999999999:secret:shared/abroad-AbCdEf',
      ],
      ['ParameterStore', '/private/db'],
      ['ParameterStore', '/aws/reference/secretsmanager/shared/db'],
    ])('in %s, %s gives Forbidden and no backend call', async (service, key) => {
      const east = await fleet.settledTenant(service);
      const granted = `${service === 'ParameterStore' ? '/' : ''}shared/${east.name}/beside`;
      const data = [granted, key].map((each, index) => ({
        secretKey: `k${index}`,
        remoteRef: { key: each },
      }));
      await fleet.stack.idle();
      const before = fleet.backendCalls('').length;
      await east.apply('ExternalSecret', 'db', { spec: { backendRef: { name: 'aws' }, data } });
      await east.expectFailure('ExternalSecret', 'db', 'Forbidden');
      await fleet.stack.idle();

      expect(fleet.backendCalls('').slice(before)).toEqual([]);
      expect(await east.get('Secret', 'db')).toBeUndefined();
    });

    test('a backend in a region with no grant is Forbidden, and the region is not called', async () => {
      const [east] = await fleet.namespaces();
      const provider = { aws: { service: 'SecretsManager', region: 'eu-west-1' } };
      await east.apply('ExternalBackend', 'aws', { spec: { provider } });
      await east.expectFailure('ExternalBackend', 'aws', 'Forbidden');
      expect(fleet.calls.filter(({ region }) => region === 'eu-west-1')).toEqual([]);
    });

    test("a value is read through the cluster's role, tagged with cluster and namespace", async () => {
      const [, west] = await fleet.tenants();
      await fleet.put('west/tagged', 'value');
      await west.externalSecret('db', 'west/tagged');
      await west.expectData('Secret', 'db', { value: 'value' });

      const [{ caller }] = fleet.backendCalls('west/tagged', 'GetSecretValue');
      const assumed = fleet.calls.find(
        ({ action, response }) => action === 'AssumeRole' && response.includes(caller),
      );
      expect(Object.fromEntries(new URLSearchParams(assumed.request))).toMatchObject({
        RoleArn: 'arn:aws:iam::123456789012:role/local_us-east-1_reader_west',
        'Tags.member.1.Key': 'outrigger-cluster',
        'Tags.member.1.Value': 'west',
        'Tags.member.2.Key': 'outrigger-namespace',
        'Tags.member.2.Value': west.name,
      });
      expect(fleet.backendCalls('').filter((call) => call.caller === 'reconcile')).toEqual([]);
    });

    test('a new grant takes effect unaided, and a revoked one leaves the target as it was', async () => {
      const east = await fleet.settledTenant();
      await fleet.put('finance/db', 'one');
      await east.externalSecret('db', 'finance/db');
      await east.expectFailure('ExternalSecret', 'db', 'Forbidden');

      const revoke = await fleet.editRegistry('east', ({ grants }) => ({
        grants: [
          ...grants,
          { ...grants[0], namespaces: [east.name], secretsManager: ['finance/*'] },
        ],
      }));
      await east.expectData('Secret', 'db', { value: 'one' });

      await revoke();
      await east.expectFailure('ExternalSecret', 'db', 'Forbidden');
      await fleet.put('finance/db', 'two');
      await fleet.stack.idle();
      expect(await east.data('Secret', 'db')).toEqual({ value: 'one' });
    });
  });

  test("a message on west's queue cannot touch east", async () => {
    const [east, west] = await fleet.tenants();
    await fleet.put('east/only', 'value');
    await east.externalSecret('db', 'east/only');
    await east.expectReady('ExternalSecret', 'db');
    await fleet.stack.idle();
    // Any reconcile over east's object would now have something to write.
    await fleet.stopWatcher('east');
    await east.delete('Secret', 'db');
    const passes = fleet.reconciles(east, 'ExternalSecret', 'db').length;

    const object = {
      group: 'outrigger.dev',
      kind: 'ExternalSecret',
      namespace: east.name,
      name: 'db',
    };
    const child = { ...object, group: '', kind: 'Secret' };
    const wake = { v: 1, type: 'wake', cluster: 'east', object: { ...object, cluster: 'east' } };
    const later = { v: 1, type: 'later', queueArn: east.cluster.queue.arn, message: wake };
    const changed = {
      v: 1,
      type: 'changed',
      cluster: 'east',
      object: child,
      version: 'missing',
      change: 'membership',
    };
    for (const forged of [wake, changed, later]) await fleet.send(west.cluster, forged);
    await fleet.stack.idle();

    expect(fleet.reconciles(west, 'ExternalSecret', 'db')).toMatchObject([{ reason: 'Gone' }]);
    expect(fleet.reconciles(east, 'ExternalSecret', 'db')).toHaveLength(passes);
    expect([await east.get('Secret', 'db'), await west.get('Secret', 'db')]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await fleet.deadLetters(west.cluster.queue)).toEqual([JSON.stringify(later)]);

    await fleet.send(east.cluster, wake);
    await east.expectData('Secret', 'db', { value: 'value' });
  });

  describe('a failing object', () => {
    test('delays neither its neighbours nor its own fix', async () => {
      const east = await fleet.settledTenant();
      await fleet.put('shared/broken', 'broken');
      await fleet.put('shared/sound', 'sound');
      fleet.failCalls('shared/broken', 'DecryptionFailure');
      await east.externalSecret('failing', 'shared/broken');
      await east.expectFailure('ExternalSecret', 'failing', 'AccessDenied');

      await east.externalSecret('neighbour', 'shared/sound');
      await east.expectData('Secret', 'neighbour', { value: 'sound' });
      await east.externalSecret('failing', 'shared/sound');
      await east.expectData('Secret', 'failing', { value: 'sound' });
    });

    test('that is stuck in a call does not keep its batch-mate from being synced', async () => {
      const east = await fleet.settledTenant();
      await fleet.put('shared/stuck', 'stuck');
      await fleet.put('shared/mate', 'mate');
      await fleet.stop('reconcile');
      await east.externalSecret('stuck', 'shared/stuck');
      await east.externalSecret('mate', 'shared/mate');
      await fleet.sawCall(({ request }) => request.includes('\\"mate\\"'));
      const held = Promise.withResolvers();
      fleet.stack.front.intercept = ({ action, request }) =>
        action === 'GetSecretValue' && request.includes('shared/stuck') ? held.promise : undefined;
      await fleet.start('reconcile');

      await east.expectData('Secret', 'mate', { value: 'mate' });
      expect(readyOf(await east.get('ExternalSecret', 'stuck'))).toBeUndefined();
      held.resolve();
      await east.expectData('Secret', 'stuck', { value: 'stuck' });
    });

    test('is not woken by version checks while it backs off', async () => {
      const east = await fleet.settledTenant();
      for (const name of ['failing', 'witness']) {
        await fleet.put(`shared/checked-${name}`, 'one');
        await east.externalSecret(name, `shared/checked-${name}`, { refreshInterval: '1s' });
        await east.expectReady('ExternalSecret', name);
      }
      fleet.failCalls('shared/checked-failing', 'DecryptionFailure', 'GetSecretValue');
      await fleet.put('shared/checked-failing', 'two');
      await east.expectFailure('ExternalSecret', 'failing', 'AccessDenied');
      const afterChecks = async (count) => {
        const checks = () => fleet.backendCalls('shared/checked-witness', 'DescribeSecret').length;
        const goal = checks() + count;
        await eventually(() => expect(checks()).toBeGreaterThanOrEqual(goal));
        return fleet.reconciles(east, 'ExternalSecret', 'failing').length;
      };
      const passes = await afterChecks(2);
      expect(await afterChecks(3)).toBe(passes);
      await east.delete('ExternalSecret', 'witness');
    });
  });
}
