import { defineController, type AnyController, type Kind } from '../../../shared/index.ts';
import { Namespace } from '../../../shared/kinds.ts';
import { metadataOf } from '../generated/mark.ts';
import type { SyncKind } from '../kinds/sync.ts';
import { companionPermit, type ClusterKind } from './children.ts';
import { spread } from './spread.ts';

/** Keeps one object of a namespaced kind in many namespaces. Those share their reads by themselves. */
export function clusterController(
  controller: string,
  kind: ClusterKind,
  child: SyncKind,
): AnyController {
  const owns: Kind[] = [child];
  return defineController({
    name: controller,
    kind,
    reads: [Namespace],
    writes: [companionPermit],
    owns,
    // It patches itself to mark the namespaces that have generated values.
    patches: [metadataOf(kind)],
    independentChildren: true,
    async reconcile(owner, ctx) {
      const own = owner.spec;
      const isSecret = 'externalSecretSpec' in own;
      const [spec, metadata, name = owner.metadata.name] = isSecret
        ? [own.externalSecretSpec, own.externalSecretMetadata, own.externalSecretName]
        : [own.externalConfigMapSpec, own.externalConfigMapMetadata, own.externalConfigMapName];
      const wanted = { controller, kind: child, name, spec, ...metadata };
      const outcome = await spread(owner, wanted, ctx);
      const nameField = isSecret ? 'externalSecretName' : 'externalConfigMapName';
      return { ...outcome, status: { ...outcome.status, [nameField]: name } };
    },
  });
}
