import type { ValueGenerator } from '../../../generators/define-generator.ts';
import { authorize } from '../../../providers/grants.ts';
import { defineController, type AnyController, type Kind } from '../../../shared/index.ts';
import { credentialKinds } from '../credentials.ts';
import { newValues } from './entries.ts';

/** It only says whether a generator can work, and makes no call. Values are made by whoever names it. */
export function generatorController(generator: ValueGenerator, kind: Kind): AnyController {
  return defineController({
    name: generator.kind.toLowerCase(),
    kind,
    reads: credentialKinds,
    async reconcile(object, ctx) {
      const tenant = { cluster: ctx.cluster, namespace: object.metadata.namespace };
      if (generator.grant) authorize(tenant, generator.grant.needs(object.spec));
      else await newValues({ generator, object }, ctx);
      return {
        ready: { reason: 'Valid', message: 'An entry can name it in sourceRef.generatorRef.' },
      };
    },
  });
}
