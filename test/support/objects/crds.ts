import * as z from 'zod';
import { crdsOf } from '../../../src/tools/build/crds.ts';
import { defineApp, defineController, defineKind } from '../../../src/shared/index.ts';

export function kindOf(kind, options) {
  return defineKind({
    apiVersion: 'shapes.example.com/v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
    description: 'A kind for a test.',
    spec: z.object({}),
    ...options,
  });
}

/** The CRDs of an app with these kinds, as JSON gives them. */
export function crdsFor(...kinds) {
  const controllers = kinds.map((kind) =>
    defineController({ name: kind.plural, kind, reconcile: async () => ({}) }),
  );
  return JSON.parse(JSON.stringify(crdsOf(defineApp({ controllers }))));
}
