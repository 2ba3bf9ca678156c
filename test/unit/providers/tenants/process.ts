import { ConfigMap } from 'outrigger/kinds';
import { backendOpener } from '../../../../src/providers/backends.ts';
import { externalControllers } from '../../../../src/controllers/external/index.ts';
import { dryRun } from '../../../../src/hosts/memory/dry-run.ts';
import { Grant } from '../../../../src/shared/kit/cluster.ts';
import { silentLog, systemClock } from '../../../../src/shared/util/system.ts';
import { GivenObjects } from '../../../../src/testing/given-objects.ts';
import { accounts } from './stores.ts';

const apiVersion = 'outrigger.dev/v1';
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

export const backendIn = (namespace, spec, labels) => ({
  apiVersion,
  kind: namespace ? 'ExternalBackend' : 'ClusterExternalBackend',
  metadata: { namespace, name: 'store', labels },
  spec,
});

export const secretIn = (namespace, name, values) => ({
  ...{ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } },
  data: mapValues(values, (value) => Buffer.from(value).toString('base64')),
});

/** One function's process, in which nothing expires and each reading is new enough to be shared. */
export function warmProcess() {
  const clock = { ...systemClock, now: () => 1000 };
  const open = backendOpener(clock);
  const eager = (source) => ({
    ...source,
    read: (ref, signal) => source.read(ref, signal, { since: 0 }),
  });
  const openBackend = async (provider, tenant) => {
    const backend = await open(provider, tenant);
    return { ...backend, values: eager(backend.values), names: eager(backend.names) };
  };
  const controller = externalControllers({ clock, openBackend, keyRefKinds: [ConfigMap] }).find(
    ({ name }) => name === 'external-secret',
  );

  /** Gives the target's data and the status, or the refusal. */
  return async function sync({ cluster = 'east', namespace, grants, objects, spec, status }) {
    const kube = new GivenObjects();
    kube.token = async (account) => `jwt of ${cluster}/${account.namespace}`;
    for (const object of objects) kube.add(object);
    const metadata = { namespace, name: 'target' };
    const live = kube.add({ apiVersion, kind: 'ExternalSecret', metadata, spec, status });
    const stage = {
      kube,
      cluster: {
        name: cluster,
        // One role for both, so that only the tags tell the clusters apart.
        readerRoleArn: `arn:aws:iam::${accounts[0]}:role/reader`,
        grants: grants.map((grant) => Grant.parse(grant)),
      },
      log: silentLog,
    };
    try {
      const { outcome } = await dryRun(controller, live, stage);
      const stored = outcome.children?.[0]?.data ?? {};
      const data = mapValues(stored, (value) => Buffer.from(value, 'base64').toString());
      return { data, status: outcome.status };
    } catch (error) {
      if (error.reason === undefined) throw error;
      return { reason: error.reason, message: error.message };
    }
  };
}
