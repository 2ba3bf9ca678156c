import { crdApiVersion, crdKind, nameOf } from '../../tools/generate/crd.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { crdsInFiles } from '../../tools/generate/manifests.ts';
import type { Installable } from './install.ts';

/** Other projects' CRDs, from the files that `outrigger generate` reads. Their operators do not run. */
export async function otherCrds(paths: readonly string[]): Promise<Installable[]> {
  if (paths.length === 0) return [];
  const crds = (await crdsInFiles(paths)).map((crd) => ({
    apiVersion: crdApiVersion,
    kind: crdKind,
    // A group under k8s.io needs its annotation. The rest may be another cluster's.
    metadata: { name: nameOf(crd), annotations: { 'api-approved.kubernetes.io': 'unapproved' } },
    spec: Object.assign({}, fieldOf(crd.document, 'spec'), { conversion: undefined }),
  }));
  return [{ file: paths.join(', '), crds }];
}
