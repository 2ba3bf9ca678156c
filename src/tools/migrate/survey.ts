// What a cluster holds, of the last operator's objects and of ours.
import { supersededAnnotation } from '../../controllers/external/adoption/annotations.ts';
import { EsoClusterStore } from '../../controllers/external/eso/kinds.ts';
import { translate } from '../../controllers/external/eso/translate.ts';
import { ClusterExternalBackend } from '../../controllers/external/kinds/backend.ts';
import { picked } from '../../controllers/external/target/metadata.ts';
import { Secret } from '../../shared/kube/built-in.ts';
import type { Kind } from '../../shared/kube/kind.ts';
import { objectText, type Live } from '../../shared/kube/objects.ts';
import type { UserCluster } from './cluster.ts';
import { referencesOf } from './import/references.ts';
import { importedKinds, isSuperseded } from './import/successor.ts';
import { textAt, type Findings, type Found, isWriter, ourKinds } from './manifests.ts';

/**
 * Without those that have a successor in the cluster. With a namespace: its objects, and of the
 * cluster's only the stores and backends that those name.
 */
export async function survey(
  cluster: UserCluster,
  namespace: string | undefined,
  { faults }: Findings,
): Promise<Found[]> {
  const listAll = async (kinds: Kind[]): Promise<Live[]> => {
    const wanted = kinds.filter(({ namespaced }) => namespaced || namespace === undefined);
    return (await Promise.all(wanted.map((kind) => cluster.list(kind, namespace)))).flat();
  };
  const listed = await listAll(importedKinds);
  const ours = await listAll(ourKinds);
  if (namespace !== undefined) {
    const stores = await clusterStoresOf([...listed, ...ours], cluster);
    listed.unshift(...stores.theirs);
    ours.push(...stores.ours);
  }
  const succeeded = new Set(ours.map(objectText));
  const open = listed.filter(
    (each) =>
      !succeeded.has(objectText({ ...each, kind: translate(each)?.kind.kind ?? each.kind })),
  );
  for (const each of open.filter((each) => isWriter(each) && isSuperseded(each))) {
    faults.push(
      `${objectText(each)}: import has set ESO's object to stop writing, and Outrigger's object does not exist. Apply Outrigger's object again`,
    );
  }
  const objects = [...open.map(revived), ...ours, ...(await addressSecretsOf(listed, cluster))];
  return objects.map((object) => ({ object: { ...object } }));
}

/** A store whose successor has been deleted can be imported again, as its spec was never changed. */
function revived(theirs: Live): Live {
  if (isWriter(theirs)) return theirs;
  const annotations = picked(theirs.metadata.annotations, (key) => key !== supersededAnnotation);
  return { ...theirs, metadata: { ...theirs.metadata, annotations } };
}

async function clusterStoresOf(
  objects: readonly Live[],
  cluster: UserCluster,
): Promise<Record<'theirs' | 'ours', Live[]>> {
  const references = objects.flatMap((each) => referencesOf(each));
  const names = new Set(
    references.flatMap(({ kind, name }) => (kind.startsWith('Cluster') ? name : [])),
  );
  const getAll = async (kind: Kind): Promise<Live[]> =>
    (await Promise.all(Array.from(names, (name) => cluster.get(kind, { name })))).flatMap(
      (each) => each ?? [],
    );
  return { theirs: await getAll(EsoClusterStore), ours: await getAll(ClusterExternalBackend) };
}

/** Those in which slamdev's backends keep the addresses of their servers. */
async function addressSecretsOf(objects: readonly Live[], cluster: UserCluster): Promise<Live[]> {
  const secrets = objects.map(async (each) => {
    const name = textAt(each, 'spec', 'secretName');
    return (name && (await cluster.get(Secret, { ...each.metadata, name }))) || [];
  });
  return (await Promise.all(secrets)).flat();
}
