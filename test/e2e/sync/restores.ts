import { expect, test } from '@jest/globals';
import { backupOf, restore } from '../../support/objects/backup.ts';
import { eventually } from '../../support/eventually.ts';

const dataFrom = [{ sourceRef: { generatorRef: { kind: 'Password', name: 'g' } } }];
const companionOf = ({ metadata }) => metadata.annotations?.['outrigger.dev/generated'];

export default function restores(fleet) {
  async function generating(ns, name, target) {
    await ns.apply('ExternalSecret', name, { spec: { dataFrom, target } });
    const object = await ns.expectReady('ExternalSecret', name);
    const secrets = [name, companionOf(object)].map((each) => ns.get('Secret', each));
    return [object, ...(await Promise.all(secrets))];
  }

  async function wipe(ns, [object, ...secrets]) {
    await ns.delete(object.kind, object.metadata.name);
    for (const { metadata } of secrets) {
      await ns.delete('Secret', metadata.name).catch(() => undefined);
      await ns.expectGone('Secret', metadata.name);
    }
  }

  test('a generated value and its target are taken back in any order, under each policy', async () => {
    const [ns] = await fleet.namespaces(1);
    await ns.apply('Password', 'g');
    const orders = ['012', '021', '102', '120', '201', '210', '01', '02'];
    const policies = ['Owner', 'Orphan', 'CreateOrMerge'];
    const cases = orders.flatMap((order, index) =>
      [policies[index % 3], policies[(index + 1) % 3]].map((policy, count) => ({
        order,
        policy,
        withManagers: count > 0,
      })),
    );
    await Promise.all(
      cases.map(async ({ order, policy, withManagers }) => {
        const name = `${policy.toLowerCase()}-${order}`;
        const parts = await generating(ns, name, { creationPolicy: policy });
        await wipe(ns, parts);
        for (const index of order) {
          await restore(ns, backupOf(parts[index], { withManagers: withManagers && index > 0 }));
          if (index === '0' && order.startsWith('0'))
            await ns.expectFailure('ExternalSecret', name, 'CompanionMissing');
        }
        const { metadata } = await ns.expectReady('ExternalSecret', name);
        const target = await ns.get('Secret', name);
        const owners = target.metadata.ownerReferences?.map(({ uid }) => uid);
        expect([name, target.data, owners]).toEqual([
          name,
          parts[1].data,
          policy === 'Owner' ? [metadata.uid] : undefined,
        ]);
      }),
    );
    await fleet.expectQuiet(ns, 'ExternalSecret', 'owner-012');

    await ns.edit('ExternalSecret', 'orphan-120', {
      spec: { target: { creationPolicy: 'Owner' } },
    });
    await ns.expectReady('ExternalSecret', 'orphan-120');
    await fleet.expectQuiet(ns, 'ExternalSecret', 'orphan-120');
    expect((await ns.get('Secret', 'orphan-120')).metadata.ownerReferences).toHaveLength(1);
  });

  test("a marked object does not take somebody else's Secret that has the same keys", async () => {
    const [[ns], [other]] = [await fleet.namespaces(1), await fleet.namespaces(1)];
    for (const each of [ns, other]) await each.apply('Password', 'g');
    const [object] = await generating(ns, 'db');
    const theirs = await other.apply('Secret', 'db', {
      data: { password: btoa('their own password') },
    });
    await restore(other, backupOf(object));
    await other.expectFailure('ExternalSecret', 'db', 'Conflict');
    expect((await other.get('Secret')).items).toMatchObject([{ metadata: theirs.metadata }]);
  });

  test('a namespace that leaves a ClusterExternalSecret keeps its generated value, and with Orphan its Secret', async () => {
    const [ns] = await fleet.namespaces(1);
    await ns.apply('Password', 'g');
    const kind = 'ClusterExternalSecret';
    const serve = async (namespace, creationPolicy) => {
      const spec = {
        externalSecretSpec: { dataFrom, target: { creationPolicy } },
        namespaces: [namespace],
      };
      await ns.apply(kind, 'leaves', { spec });
      await ns.expectReady(kind, 'leaves');
    };
    await serve(ns.name);
    await ns.expectReady('ExternalSecret', 'leaves');
    const data = await ns.data('Secret', 'leaves');
    await serve('typo');
    await ns.expectGone('Secret', 'leaves');
    await serve(ns.name);
    await ns.expectData('Secret', 'leaves', data);

    await serve('none', 'Orphan');
    await ns.expectGone('ExternalSecret', 'leaves');
    expect((await ns.get('Secret', 'leaves')).metadata.ownerReferences).toBeUndefined();
    await ns.delete(kind, 'leaves');
  });

  test('any object takes its own target back, and one that is made once keeps its values', async () => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, 'one');
    const specs = {
      follows: {},
      once: { refreshPolicy: 'CreatedOnce' },
      frozen: { target: { immutable: true } },
    };
    const backups = await Promise.all(
      Object.entries(specs).map(async ([name, spec]) => {
        await ns.externalSecret(name, key, spec);
        const parts = [await ns.expectReady('ExternalSecret', name), await ns.get('Secret', name)];
        await wipe(ns, parts);
        return parts.map((each) => backupOf(each)).reverse();
      }),
    );
    await fleet.put(key, 'two');
    for (const object of backups.flat()) await restore(ns, object);
    for (const name of Object.keys(specs)) {
      await ns.expectReady('ExternalSecret', name);
      expect(await ns.data('Secret', name)).toEqual({ value: name === 'follows' ? 'two' : 'one' });
    }

    await ns.externalSecret('thief', key, { target: { name: 'copy' } });
    await ns.expectReady('ExternalSecret', 'thief');
    await restore(ns, { ...backups[0][0], metadata: { ...backups[0][0].metadata, name: 'other' } });
    await ns.externalSecret('thief', key, { target: { name: 'other' } });
    await ns.expectFailure('ExternalSecret', 'thief', 'Conflict');
  });

  test.each(['Orphan', 'CreateOrMerge'])(
    'with %s, an object that is deleted and applied again keeps its generated value',
    async (creationPolicy) => {
      const [ns] = await fleet.namespaces(1);
      await ns.apply('Password', 'g');
      const target = { creationPolicy, template: { data: { hash: '{{ sha256sum .password }}' } } };
      const [, before, companion] = await generating(ns, 'db', target);
      await ns.delete('ExternalSecret', 'db');
      const [, after, kept] = await generating(ns, 'db', target);
      expect([after.data, kept.metadata.uid]).toEqual([before.data, companion.metadata.uid]);
    },
  );

  test("a ClusterExternalSecret's child waits for its Secrets, and a restored one is taken back", async () => {
    const [[first], [second]] = [await fleet.namespaces(1), await fleet.namespaces(1)];
    const kind = 'ClusterExternalSecret';
    const spec = { externalSecretSpec: { dataFrom }, namespaces: [first.name, second.name] };
    for (const ns of [first, second]) await ns.apply('Password', 'g');
    await first.apply(kind, 'db', { spec });
    const parent = await eventually(async () => {
      const live = await first.get(kind, 'db');
      expect(companionOf(live)?.split(',')).toHaveLength(2);
      return live;
    });
    const [child, ...targets] = await Promise.all([
      second.get('ExternalSecret', 'db'),
      ...[first, second].map((ns) => ns.get('Secret', 'db')),
    ]);
    await first.delete(kind, 'db');
    for (const ns of [first, second])
      await eventually(async () => expect((await ns.get('Secret')).items).toEqual([]));

    await restore(second, backupOf(child));
    await restore(first, backupOf(parent));
    await first.expectReady(kind, 'db');
    for (const [index, ns] of [first, second].entries()) {
      await ns.expectFailure('ExternalSecret', 'db', 'CompanionMissing');
      await restore(ns, backupOf(targets[index]));
      await ns.expectReady('ExternalSecret', 'db');
      expect((await ns.get('Secret', 'db')).data).toEqual(targets[index].data);
    }
    await first.delete(kind, 'db');
  });
}
