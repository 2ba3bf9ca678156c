// The grants that a plan is held to. Every host keeps a copy of them in its cluster.
import { generatorAt, issuerNeeds } from '../../../controllers/external/catalog.ts';
import { generatorKindOf } from '../../../controllers/external/kinds/generators.ts';
import { SecretSpec } from '../../../controllers/external/kinds/sync.ts';
import { generators } from '../../../generators/index.ts';
import { listSettingsMaps, settingsIn } from '../../../hosts/mirror/settings.ts';
import { authorize } from '../../../providers/grants.ts';
import type { Cluster } from '../../../shared/kit/cluster.ts';
import { ConfigMap } from '../../../shared/kube/built-in.ts';
import type { Kube } from '../../../shared/kube/client.ts';
import { hasStatus } from '../../../shared/kube/errors.ts';
import type { Live } from '../../../shared/kube/objects.ts';

/** Or else why they cannot be known. */
export async function grantsIn(
  kube: Kube,
  usualNamespace: string,
): Promise<Cluster | { cause: string }> {
  const maps = await listSettingsMaps(kube, usualNamespace).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    return undefined;
  });
  if (!maps) return { cause: `you may not list the ConfigMaps in ${usualNamespace}` };
  const [only, ...others] = maps;
  if (others.length > 0) return { cause: 'the cluster has several installations of Outrigger' };
  const { standalone, cell } = only
    ? settingsIn(ConfigMap.parse(only).data ?? {}, only.metadata)
    : {};
  const { name, grants, readerRoleArn = '' } = standalone ?? cell ?? {};
  return name && grants
    ? { name, grants, readerRoleArn }
    : { cause: 'Outrigger does not serve this cluster yet' };
}

const generatorKinds = new Map(generators.map((each) => [each, generatorKindOf(each)]));

/** A dry run asks no issuer, and so meets none of their checks. */
export async function authorizeIssuers(object: Live, cluster: Cluster, kube: Kube): Promise<void> {
  const { namespace } = object.metadata;
  const { dataFrom = [] } = SecretSpec.safeParse(object.spec).data ?? {};
  for (const ref of dataFrom.flatMap(({ sourceRef }) => sourceRef?.generatorRef ?? [])) {
    const found = await generatorAt(ref, generatorKinds, async (kind) => {
      const place = { name: ref.name, namespace: kind.namespaced ? namespace : undefined };
      const live = await kube.get(kind, place);
      return live && kind.parse(live);
    });
    if (found && 'issue' in found.generator)
      authorize({ cluster, namespace }, issuerNeeds(found.generator, found.object.spec));
  }
}
