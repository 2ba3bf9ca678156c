import { ExternalBackend } from '../../../controllers/external/kinds/backend.ts';
import type { Kind } from '../../../shared/kube/kind.ts';
import type { KubeObject, ObjectRef } from '../../../shared/kube/objects.ts';
import { referencesOf } from '../import/references.ts';
import { ourKinds } from '../kinds.ts';

/** The backends and generators that one of our ExternalSecrets names. */
export function needsOf(ours: KubeObject): { kind: Kind; ref: ObjectRef }[] {
  const named = new Map(referencesOf(ours).map((each) => [`${each.kind}/${each.name}`, each]));
  return Array.from(named.values(), (each) => {
    const kind = ourKinds.find(({ kind }) => kind === each.kind) ?? ExternalBackend;
    return {
      kind,
      ref: { name: each.name, namespace: kind.namespaced ? ours.metadata.namespace : undefined },
    };
  });
}
