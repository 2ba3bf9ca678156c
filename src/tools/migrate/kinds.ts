import {
  ClusterExternalBackend,
  ExternalBackend,
} from '../../controllers/external/kinds/backend.ts';
import {
  ClusterExternalConfigMap,
  ClusterExternalSecret,
} from '../../controllers/external/kinds/cluster.ts';
import { generatorKinds } from '../../controllers/external/kinds/generators.ts';
import { ExternalConfigMap, ExternalSecret } from '../../controllers/external/kinds/sync.ts';
import { sameKind, type Kind } from '../../shared/kube/kind.ts';

/** Those that have targets, by themselves or through their children. */
export const writerKinds: Kind[] = [
  ExternalSecret,
  ExternalConfigMap,
  ClusterExternalSecret,
  ClusterExternalConfigMap,
];

/** Goes by the name alone, which the last operator's kind shares. */
export const isWriter = (object: { kind: string }): boolean =>
  writerKinds.some(({ kind }) => kind === object.kind);

export const ourKinds: Kind[] = [
  ExternalBackend,
  ClusterExternalBackend,
  ...generatorKinds,
  ...writerKinds,
];

export function ourKindOf(object: Pick<Kind, 'apiVersion' | 'kind'>): Kind | undefined {
  return ourKinds.find((kind) => sameKind(kind, object));
}
