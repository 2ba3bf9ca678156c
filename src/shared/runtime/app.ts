import type { Kind } from '../kube/kind.ts';
import type { KubeObject, Live } from '../kube/objects.ts';
import type { Context, Controller, Outcome } from './controller.ts';

/** A controller as the runtime sees it, whatever its kinds. */
export interface AnyController extends Omit<Controller, 'reconcile' | 'cleanup'> {
  reconcile(object: Live, ctx: Context): Promise<AnyOutcome>;
  cleanup?(object: Live, ctx: Context): Promise<void>;
}

export interface AnyOutcome extends Pick<Outcome, 'ready' | 'after'> {
  status?: object;
  children?: readonly KubeObject[];
}

export interface App {
  controllers: readonly AnyController[];
}

/** The one place where controllers come together. Bundles, CRDs, RBAC and watches follow from it. */
export function defineApp(app: App): App {
  const names = new Set<string>();
  for (const { name, kind } of app.controllers) {
    if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name)) {
      throw new Error(
        `The controller name "${name}" must be 1 to 63 of a-z, 0-9 and inner hyphens.`,
      );
    }
    if (names.has(name)) throw new Error(`Two controllers are named "${name}".`);
    if (!kind.definition) {
      throw new Error(
        `The controller "${name}" needs a kind from defineKind, to keep its status in.`,
      );
    }
    names.add(name);
  }
  return app;
}

/** The kinds that a controller's context may read. */
export function readableKinds({ reads = [], owns = [] }: AnyController): Kind[] {
  return [...reads, ...owns];
}
