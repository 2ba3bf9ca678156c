import { expect, test } from '@jest/globals';
import { Subnet } from '../../../examples/references.ts';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const provider = { aws: { service: 'SecretsManager', region: 'us-east-1' } };

export default function references(fleet, shell) {
  test('a referrer is woken when its target appears, gets its value and changes, and keeps its choice', async () => {
    const [ns] = await fleet.namespaces();
    const vpc = (name, id) =>
      ns.apply('ConfigMap', name, {
        metadata: {
          labels: { vpc: 'main' },
          annotations: id && { 'crossplane.io/external-name': id },
        },
      });
    const expectIds = (vpcId) =>
      eventually(async () => {
        for (const name of ['named', 'selecting'])
          expect((await ns.get(Subnet, name)).status).toMatchObject({
            vpcId,
            vpcIdRef: { name: 'b' },
          });
      });
    await ns.apply(Subnet, 'named', { spec: { cidr: 'c', vpcIdRef: { name: 'b' } } });
    await ns.apply(Subnet, 'selecting', {
      spec: { cidr: 'c', vpcIdSelector: { matchLabels: { vpc: 'main' } } },
    });
    for (const name of ['named', 'selecting'])
      await ns.expectFailure(Subnet, name, 'ReferenceNotFound');
    await vpc('b');
    for (const name of ['named', 'selecting'])
      await ns.expectFailure(Subnet, name, 'ReferenceNotReady');
    await vpc('b', 'vpc-1');
    await expectIds('vpc-1');
    await vpc('a', 'vpc-of-another');
    await vpc('b', 'vpc-2');
    await expectIds('vpc-2');
    const wokenBy = fleet.reconciles(ns, Subnet, 'selecting').flatMap((pass) => pass.wokenBy);
    expect(wokenBy.filter((cause) => cause.startsWith('timer'))).toEqual([]);
  });

  test('an ExternalSecret waits for its backend and its key, follows both, and is held to the grants', async () => {
    const [ns] = await fleet.namespaces();
    const backend = (name, tier) =>
      ns.apply('ExternalBackend', name, { metadata: { labels: { tier } }, spec: { provider } });
    const publish = (secretArn) =>
      ns.apply('ConfigMap', 'orders-database', { data: { secretArn } });
    const selected = async () =>
      (await ns.expectReady('ExternalSecret', 'orders')).status.selectedBackend;
    const { ARN } = await fleet.put('shared/orders', '{"password":"one"}');
    await fleet.put('shared/restored', '{"password":"two"}');
    await fleet.put('private/orders', '{"password":"private"}');

    shell(`kubectl apply --namespace ${ns.name} --filename examples/key-ref.yaml`);
    await ns.expectFailure('ExternalSecret', 'orders', 'BackendNotFound');
    await backend('m', 'production');
    const waiting = await ns.expectFailure('ExternalSecret', 'orders', 'ReferenceNotFound');
    expect(readyOf(waiting).message).toContain('With ExternalBackend m: ');
    await publish(ARN);
    await ns.expectData('Secret', 'orders', { password: 'one' });

    await backend('a', 'production');
    await publish('shared/restored');
    await ns.expectData('Secret', 'orders', { password: 'two' });
    expect(await selected()).toMatchObject({ name: 'm' });
    await fleet.expectQuiet(ns, 'ExternalSecret', 'orders');
    await backend('m', 'retired');
    await eventually(async () => expect(await selected()).toMatchObject({ name: 'a' }));

    await publish('private/orders');
    const refused = await ns.expectFailure('ExternalSecret', 'orders', 'Forbidden');
    expect(readyOf(refused).message).toContain('no grant for private/orders');
    expect(fleet.backendCalls('private/orders')).toEqual([]);
    expect(await ns.data('Secret', 'orders')).toEqual({ password: 'two' });
  });
}
