// What `--all` stands for.
import { EsoSecret } from '../../../controllers/external/eso/kinds.ts';
import { ExternalSecret } from '../../../controllers/external/kinds/sync.ts';
import type { Kind } from '../../../shared/kube/kind.ts';
import type { ObjectRef } from '../../../shared/kube/objects.ts';
import type { UserCluster } from '../cluster.ts';

const allOf =
  (kind: Kind) =>
  async (cluster: UserCluster, within: string | undefined): Promise<ObjectRef[]> =>
    (await cluster.list(kind, within)).map(({ metadata: { namespace, name } }) => ({
      namespace,
      name,
    }));

export const adoptable = allOf(EsoSecret);
export const releasable = allOf(ExternalSecret);
