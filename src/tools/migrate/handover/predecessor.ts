// Our objects in ESO's terms, for the way back.
import { pathText, type Path } from '../../../controllers/external/eso/fit.ts';
import {
  theirKindOf,
  translate,
  translateBack,
} from '../../../controllers/external/eso/translate.ts';
import { inherited } from '../../../controllers/external/target/metadata.ts';
import { InputError } from '../../generate/errors.ts';
import { hasStatus } from '../../../shared/kube/errors.ts';
import type { Kind } from '../../../shared/kube/kind.ts';
import { objectText, type KubeObject, type Live } from '../../../shared/kube/objects.ts';
import type { UserCluster } from '../cluster.ts';
import { valueAt } from '../manifests.ts';

export interface Predecessor {
  kind: Kind;
  object: KubeObject;
}

/** Throws unless the cluster's release of ESO has every field that is in use, as a dry run tells. */
export async function predecessorOf(
  kind: Kind,
  ours: Live,
  cluster: UserCluster,
): Promise<Predecessor> {
  const { namespace, name, labels, annotations } = ours.metadata;
  const known = theirKindOf(kind);
  const theirKind = known && (await cluster.served(known, namespace));
  if (!theirKind)
    throw new InputError(`The cluster lacks ESO's CRD for ${objectText(ours)}. Install ESO first.`);
  const metadata = {
    namespace,
    name,
    labels: inherited(labels),
    annotations: inherited(annotations),
  };
  const object = {
    apiVersion: theirKind.apiVersion,
    kind: theirKind.kind,
    metadata,
    spec: translateBack(ours),
  };

  const refusal = (fields: string): InputError =>
    new InputError(`ESO cannot take ${fields} of ${objectText(ours)}. Change that first.`);
  // Under another name, since its own may be taken.
  const trial = {
    ...object,
    metadata: { namespace, name: `outrigger-trial-${ours.metadata.uid}` },
  };
  const stored = await cluster.kube
    .create(theirKind, trial, { dryRun: true })
    .catch((error: unknown) => {
      throw hasStatus(error, 422) && error.fields.length > 0
        ? refusal(error.fields.join(', '))
        : error;
    });
  const again = kind.definition?.spec.safeParse(translate(stored)?.spec).data;
  const [lost] = lostFields(ours.spec, again, ['spec']);
  if (lost) throw refusal(pathText(lost));
  return { kind: theirKind, object };
}

function lostFields(given: unknown, kept: unknown, path: Path): Path[] {
  if (typeof given !== 'object' || given === null)
    return given === kept || given === '' ? [] : [path];
  return Object.entries(given).flatMap(([name, each]: [string, unknown]) => {
    const step = Array.isArray(given) ? Number(name) : name;
    return lostFields(each, valueAt(kept, [step]), [...path, step]);
  });
}
