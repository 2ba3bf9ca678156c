// What becomes of a target, and of another writer's key in it, when a policy changes or comes into play.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const policies = ['Owner', 'Orphan', 'Merge', 'CreateOrMerge', 'None'];

export default function changingPolicies(fleet) {
  async function tenant() {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, 'one');
    return [ns, key];
  }

  function kubectl(ns, line, manifest) {
    const args = ['--context', ns.cluster.name, '-n', ns.name, ...line.split(' ')];
    const run = promisify(execFile)('kubectl', args, {
      env: { ...fleet.stack.env, HOME: fleet.stack.workspace.state },
    });
    run.child.stdin.end(JSON.stringify(manifest) ?? '');
    return run;
  }

  const [asText, asData] = [{ stringData: { own: '0' } }, { data: { own: btoa('0') } }];
  const listOf = (names, content) => ({
    ...{ apiVersion: 'v1', kind: 'List' },
    items: names.map((name) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name },
      ...content,
    })),
  });
  /** The first two make a whole Secret, and the rest can also add a key to one of ours. */
  const ways = {
    create: (ns, names) => kubectl(ns, 'create -f -', listOf(names, asData)),
    async replace(ns, names) {
      for (const name of names) await ns.apply('Secret', name);
      await kubectl(ns, 'replace -f -', listOf(names, asText));
    },
    'client-text': (ns, names) => kubectl(ns, 'apply -f -', listOf(names, asText)),
    'server-text': (ns, names) => kubectl(ns, 'apply --server-side -f -', listOf(names, asText)),
    'server-data': (ns, names) => kubectl(ns, 'apply --server-side -f -', listOf(names, asData)),
    async patch(ns, names) {
      for (const name of names) await ns.apply('Secret', name);
      await kubectl(ns, `patch secret ${names.join(' ')} -p ${JSON.stringify(asText)}`);
    },
  };

  test("someone else's key stays when a source goes and comes back, under each pair of policies, however kubectl made it", async () => {
    const [ns, key] = await tenant();
    const undo = await fleet.editRegistry(ns.cluster.name, () => ({
      deletionCap: { count: 100, windowSeconds: 1 },
    }));
    const cases = Object.keys(ways).flatMap((way, index) =>
      (index < 2 ? ['Merge', 'CreateOrMerge'] : policies.slice(0, 4)).flatMap((creationPolicy) =>
        ['Retain', 'Merge'].map((deletionPolicy) => ({
          ...{ way, name: `${way}-${creationPolicy}-${deletionPolicy}`.toLowerCase() },
          ...{
            isShared: creationPolicy.endsWith('Merge'),
            target: { creationPolicy, deletionPolicy },
          },
        })),
      ),
    );
    const expectAll = (some, dataOf) =>
      eventually(async () => {
        const found = (await ns.get('Secret')).items.map(({ metadata, data }) => [
          metadata.name,
          data,
        ]);
        expect(found).toEqual(some.map((each) => [each.name, dataOf(each)]).sort());
      });
    const sync = (some) =>
      Promise.all(some.map(({ name, target }) => ns.externalSecret(name, key, { target })));
    const [ours, both] = [{ value: btoa('one') }, { ...asData.data, value: btoa('one') }];

    const owned = cases.filter(({ isShared }) => !isShared);
    await sync(owned);
    await expectAll(owned, () => ours);
    for (const [way, own] of Map.groupBy(cases, (each) => each.way))
      await ways[way](
        ns,
        own.map(({ name }) => name),
      );
    await sync(cases);
    await expectAll(cases, () => both);

    await fleet.secrets.deleteSecret({ SecretId: key });
    await expectAll(cases, ({ target }) =>
      target.deletionPolicy === 'Merge' ? asData.data : both,
    );
    await fleet.secrets.restoreSecret({ SecretId: key });
    await expectAll(cases, () => both);

    const name = 'server-text-merge-merge';
    await ns.externalSecret(name, key, {
      target: { name: 'next', creationPolicy: 'CreateOrMerge' },
    });
    await ns.expectData('Secret', name, { own: '0' });
    // Under the usual window, its deletions would count against the next tests.
    const Key = { pk: `cluster#${ns.cluster.name}`, sk: 'deletions' };
    await fleet.dynamo.delete({ TableName: 'outrigger-state', Key });
    await undo();
  });

  test.each([
    ['well', (key) => key, 'Synced'],
    ['failing', () => 'shared/absent', 'KeyNotFound'],
  ])(
    'each creation policy gives way to each other, and back, while the object is %s',
    async (_, keyThen, reason) => {
      const [ns, key] = await tenant();
      const pairs = policies.flatMap((from) =>
        policies.flatMap((to) => (from === to || from === 'None' ? [] : [[from, to]])),
      );
      const outcomes = pairs.map(async ([from, to]) => {
        const name = `${from}-${to}`.toLowerCase();
        const set = async (creationPolicy, source, expected) => {
          await ns.externalSecret(name, source, { target: { creationPolicy } });
          const { metadata } = await ns.expectReady('ExternalSecret', name, { reason: expected });
          const owners = (await ns.get('Secret', name)).metadata.ownerReferences;
          expect([name, creationPolicy, owners?.[0].uid]).toEqual([
            name,
            creationPolicy,
            creationPolicy === 'Owner' ? metadata.uid : undefined,
          ]);
        };
        await set(from === 'Merge' ? 'Owner' : from, key, 'Synced');
        const { metadata } = await ns.apply('Secret', name, asText, 'other');
        await set(from, key, 'Synced');
        await set(to, keyThen(key), reason);
        await set(from, key, 'Synced');
        expect([
          name,
          await ns.data('Secret', name),
          (await ns.get('Secret', name)).metadata.uid,
        ]).toEqual([name, { own: '0', value: 'one' }, metadata.uid]);
      });
      await Promise.all(outcomes);
    },
  );

  test.each(['Orphan', 'CreateOrMerge'])(
    'a target that %s made stays when the object goes on to own another',
    async (creationPolicy) => {
      const [ns, key] = await tenant();
      await ns.externalSecret('db', key, { target: { name: 'shared', creationPolicy } });
      await ns.expectReady('ExternalSecret', 'db');
      await ns.apply('Secret', 'shared', asData, 'other');
      await ns.externalSecret('db', key);
      await ns.expectReady('ExternalSecret', 'db');
      expect(await ns.data('Secret', 'shared')).toMatchObject({ own: '0' });
    },
  );

  test("a Secret that was merged into does not become the object's own", async () => {
    const [ns, key] = await tenant();
    await ns.apply('Secret', 'db', asData);
    await ns.externalSecret('db', key, { target: { creationPolicy: 'Merge' } });
    await ns.expectReady('ExternalSecret', 'db');
    await ns.externalSecret('db', key);
    await ns.expectFailure('ExternalSecret', 'db', 'Conflict');
    expect((await ns.get('Secret', 'db')).metadata.ownerReferences).toBeUndefined();
  });

  test("a target that is made anew keeps others' keys and labels, whatever finalizers its template has", async () => {
    const [ns, key] = await tenant();
    const metadata = { finalizers: ['example.com/keep'] };
    const make = async (type, immutable) => {
      await ns.externalSecret('db', key, { target: { immutable, template: { type, metadata } } });
      await ns.expectReady('ExternalSecret', 'db');
      await eventually(async () =>
        expect((await ns.get('Secret')).items).toMatchObject([{ type, metadata }]),
      );
    };
    await make('Opaque');
    await ns.apply('Secret', 'db', { ...asData, metadata: { labels: { theirs: 'yes' } } }, 'other');
    await ns.apply('Secret', 'db', { stringData: { unowned: '1' } }, 'third');
    await make('example.com/a', true);
    await make('example.com/a');
    expect(await ns.data('Secret', 'db')).toEqual({ own: '0', unowned: '1', value: 'one' });
    expect((await ns.get('Secret', 'db')).metadata.labels).toEqual({ theirs: 'yes' });
    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');

    await ns.apply('Secret', 'db', {}, 'other');
    await ns.expectData('Secret', 'db', { unowned: '1', value: 'one' });
  });

  test("others' keys outlast a wait between a target's deletion and its making", async () => {
    const [ns, key] = await tenant();
    await ns.externalSecret('db', key);
    await ns.expectReady('ExternalSecret', 'db');
    await ns.apply(
      'Secret',
      'db',
      { ...asData, metadata: { finalizers: ['example.com/theirs'] } },
      'other',
    );
    await ns.externalSecret('db', key, { target: { template: { type: 'example.com/a' } } });
    await ns.expectReady('ExternalSecret', 'db', { reason: 'ChildTerminating' });
    await ns.edit('Secret', 'db', { metadata: { finalizers: null } });
    await ns.expectReady('ExternalSecret', 'db');
    expect((await ns.get('Secret')).items).toMatchObject([
      { type: 'example.com/a', data: { own: btoa('0'), value: btoa('one') } },
    ]);
  });

  test('a value that a template makes a key of is in no Conflict', async () => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, 'PLANTED');
    await ns.apply('Secret', 'shared');
    const merge = (name) => {
      const template = { templateFrom: [{ literal: `{{ .value }}: ${name}` }] };
      return ns.externalSecret(name, key, {
        target: { name: 'shared', creationPolicy: 'Merge', template },
      });
    };
    await merge('a');
    await ns.expectReady('ExternalSecret', 'a');
    await merge('b');
    const object = await ns.expectFailure('ExternalSecret', 'b', 'Conflict');
    await fleet.stack.idle();
    expect(readyOf(object).message).toContain('a key in data of Secret');
    const told = [
      object.status,
      await ns.events('b'),
      fleet.reconciles(ns, 'ExternalSecret', 'b'),
      await fleet.ledgerRows(),
    ];
    expect(JSON.stringify(told)).not.toContain('PLANTED');
  });

  test('a folder or a find leaves SecureStrings out of a ConfigMap, and only a name takes one', async () => {
    const ns = await fleet.tenant('ParameterStore');
    const path = `/teams/${ns.name}/`;
    await fleet.put(`${path}password`, 'secret');
    await fleet.parameters.putParameter({ Name: `${path}host`, Value: 'db', Type: 'String' });
    const read = (kind, name, spec) =>
      ns.apply(kind, name, { spec: { backendRef: { name: 'aws' }, ...spec } });
    const folder = { dataFrom: [{ extract: { key: path } }] };
    await read('ExternalConfigMap', 'folder', folder);
    await read('ExternalConfigMap', 'find', {
      dataFrom: [{ find: { path, name: { regexp: 'pass' } } }],
    });
    await read('ExternalConfigMap', 'named', {
      data: [{ secretKey: 'k', remoteRef: { key: `${path}password` } }],
    });
    await read('ExternalSecret', 'folder', folder);

    const message = expect.stringContaining(
      `SecureStrings are left out of a ConfigMap: ${path}password.`,
    );
    for (const name of ['folder', 'find'])
      await ns.expectReady('ExternalConfigMap', name, { status: 'True', message });
    expect([await ns.data('ConfigMap', 'folder'), await ns.data('ConfigMap', 'find')]).toEqual([
      { host: 'db' },
      {},
    ]);
    await ns.expectData('ConfigMap', 'named', { k: 'secret' });
    await ns.expectData('Secret', 'folder', { host: 'db', password: 'secret' });

    await fleet.put(`${path}host`, 'now secret');
    await ns.expectData('ConfigMap', 'folder', {});
  });
}
