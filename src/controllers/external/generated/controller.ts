import type { AnyGenerator } from '../../../generators/define-issuer.ts';
import { authorize } from '../../../providers/grants.ts';
import {
  defineController,
  type AnyController,
  type Context,
  type Kind,
  type Outcome,
} from '../../../shared/index.ts';
import { issuerNeeds, unwrapped, type FoundGenerator } from '../catalog.ts';
import { credentialKinds, type CredentialKind } from '../credentials.ts';
import { ClusterGenerator } from '../kinds/generators.ts';
import { newValues } from './entries.ts';

export function generatorController(generator: AnyGenerator, kind: Kind): AnyController {
  return defineController({
    name: generator.kind.toLowerCase(),
    kind,
    reads: credentialKinds,
    reconcile: (object, ctx) => validate({ generator, object }, ctx),
  });
}

export function clusterGeneratorController(): AnyController {
  return defineController({
    name: 'cluster-generator',
    kind: ClusterGenerator,
    reads: credentialKinds,
    reconcile: (wrapper, ctx) => validate(unwrapped(wrapper), ctx),
  });
}

/** It only says whether a generator can work, and makes no call. Values are made by whoever names it. */
async function validate(
  { generator, object }: FoundGenerator,
  ctx: Context<CredentialKind>,
): Promise<Pick<Outcome, 'ready'>> {
  const tenant = { cluster: ctx.cluster, namespace: object.metadata.namespace };
  if ('issue' in generator) authorize(tenant, issuerNeeds(generator, object.spec));
  else if (generator.grant) authorize(tenant, generator.grant.needs(object.spec));
  else await newValues({ generator, object }, ctx);
  return { ready: { reason: 'Valid', message: 'An entry can name it in sourceRef.generatorRef.' } };
}
