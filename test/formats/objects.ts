// Puts back, on a real API server, the objects that a release left in a cluster, and starts today's code.
import { beforeAll, expect, test } from '@jest/globals';
import { Namespace } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { fixture, putBack } from './fixtures.ts';
import upgrade from './upgrade.ts';

export default function suite(fleet) {
  fleet.startSuite('formats');

  const { digestKey, objects } = fixture('objects');
  const pushes = fixture('pushes');
  objects.push(...pushes.objects, ...fixture('generators').objects);
  let ns;
  /** The server gives each object a new one. */
  let withNewUids;

  beforeAll(async () => {
    ns = new Namespace(fleet.cluster('east'), 'default');
    await fleet.stack.component('watcher-east').stop();
    await fleet.put('/shared/db', 'one');
    await fleet.parameters.putParameter(pushes.parameter);
    await fleet.stack.idle();
    await fleet.editRegistry('east', () => ({ digestKey }));
    withNewUids = await putBack(ns, objects);
    await fleet.stack.component('watcher-east').start();
    for (const { kind, metadata } of objects.filter(({ status }) => status)) {
      const scope = { cluster: ns.cluster, name: metadata.namespace };
      await eventually(() => expect(fleet.reconciles(scope, kind, metadata.name)).not.toEqual([]));
    }
    await fleet.stack.idle();
  });

  /** The parameter has been made anew, and its date is part of its version. */
  const lessRefresh = ({ status, ...object }) =>
    status?.sources?.length > 0
      ? {
          ...object,
          status: {
            ...status,
            generatedValues: 0,
            inputs: expect.any(String),
            refreshTime: expect.any(String),
            sources: status.sources.map((source) => ({
              ...source,
              location: expect.stringContaining(source.key),
              revision: expect.any(String),
              since: expect.any(String),
            })),
          },
        }
      : { ...object, status };

  const companion = 'generated-generated-2ff5ed27';
  /** An object that has generated values is marked, and its companion gains an index. */
  const migrations = {
    generated: (object) => {
      object.metadata.annotations = { 'outrigger.dev/generated': companion };
    },
    [companion]: (secret) => {
      secret.metadata.annotations['outrigger.dev/owner'] = 'ExternalSecret generated';
      secret.data.index = expect.any(String);
    },
  };
  const migrationOf = (kind, name) =>
    kind === (name === companion ? 'Secret' : 'ExternalSecret') ? migrations[name] : undefined;

  /** A message keeps its cause, and gets today's words. */
  function reword({ status }) {
    for (const each of status?.conditions ?? []) {
      each.message = each.message.replace(
        'It does not follow its sources:',
        'A new value in the store does not update it, because',
      );
    }
    for (const each of status?.conditions?.filter(({ reason }) => reason === 'Forbidden') ?? []) {
      const [cause] = each.message.split(' An operator can');
      const granted = cause.includes('the server')
        ? ' Its servers are https://kubernetes.default.'
        : '';
      each.message = `${cause}${granted} To allow it, add it to the cluster's \`grants\`, which are usually in outrigger.yaml.`;
    }
  }

  test.each(objects.map((each) => [each.kind, each.metadata.name, each]))(
    'the %s %s keeps its content, status, marks and field managers',
    async (kind, name, stored) => {
      const [object, migrate] = [withNewUids(stored), migrationOf(kind, name)];
      migrate?.(object);
      reword(object);
      const { metadata, ...expected } = lessRefresh(object);
      const { managedFields, ...marks } = metadata;
      const live = await ns.get(kind, name);
      const { creationTimestamp, resourceVersion, managedFields: owners } = live.metadata;
      const added = { creationTimestamp, resourceVersion, managedFields: owners };
      expect(live).toEqual({ ...expected, metadata: { ...marks, ...added } });
      const byManager = (entries) =>
        Object.fromEntries(entries.map((each) => [each.manager, each.fieldsV1]));
      expect(byManager(owners))[
        migrate || stored.status?.sources?.length ? 'toMatchObject' : 'toEqual'
      ](byManager(managedFields));
    },
  );

  test('nothing is written but that migration, and the status of what has read a source anew or has a reworded message', () => {
    const isMirror = ({ namespace, name }) =>
      namespace === 'outrigger-system' && /^outrigger-(settings|state-\w+|digest-key)$/.test(name);
    const written = fleet
      .writes(ns.cluster)
      .filter((each) => !isMirror(each))
      .filter(({ resource, dryRun }) => !dryRun && !['leases', 'events'].includes(resource))
      .map(({ resource, name, subresource = '' }) => `${resource}/${name}/${subresource}`);
    expect([...new Set(written)].sort()).toEqual([
      'acraccesstokens/acr/status',
      'externalconfigmaps/orphan/status',
      'externalconfigmaps/wide/status',
      'externalsecrets/generated/',
      'externalsecrets/generated/status',
      'externalsecrets/wide/status',
      'githubaccesstokens/github/status',
      `secrets/${companion}/`,
      'stssessiontokens/uploader/status',
      'vaultdynamicsecrets/db/status',
      'webhooks/oauth/status',
    ]);
  });

  test('a rotation reaches the old targets, and rolls the workload from its old baseline', async () => {
    await fleet.put('/shared/db', 'two');
    await ns.expectData('ConfigMap', 'orphan', { value: 'two' });
    await eventually(async () => {
      const { annotations } = (await ns.get('DaemonSet', 'web')).spec.template.metadata;
      expect(annotations).toEqual({ 'outrigger.dev/rollout-trigger': expect.any(String) });
    });
  });

  test('what an old inventory lists is pruned', async () => {
    await ns.edit('ClusterExternalSecret', 'wide', { spec: { externalSecretName: 'renamed' } });
    await ns.expectGone('ExternalSecret', 'wide');
    await ns.expectData('Secret', 'renamed', { value: 'two' });
  });

  // Last, as it gives the cluster a delay.
  upgrade(fleet);
}
