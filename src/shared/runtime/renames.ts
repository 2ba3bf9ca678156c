// A controller's name is in the finalizers, inventories and field managers of all its objects. So one
// that is renamed goes on under the name that it first had in a cluster.
import * as z from 'zod';
import type { AnyController } from '../kit/controller.ts';
import { conditionType, type App } from '../kit/declarations.ts';
import { kindText, groupKindOf } from '../messages/key.ts';
import type { Host } from './ports.ts';

/** The controllers that the cell has run in a cluster. */
export const ControllerHistory = z.object({
  controllers: z.array(
    z.object({
      /** Its group and kind. */
      kind: z.string(),
      /** All that it has had. Objects know it by the first. */
      names: z.array(z.string()),
      /** The last deployment did not have it. It may have moved to another cell. */
      isRemoved: z.boolean(),
    }),
  ),
});
export type ControllerHistory = z.infer<typeof ControllerHistory>;

type Known = ControllerHistory['controllers'][number];

const kindOf = ({ kind }: AnyController): string => kindText(groupKindOf(kind));

/** The app as a cluster's objects know it. */
export async function withFirstNames(app: App, { state, log }: Host): Promise<App> {
  const history = await state
    .collection(ControllerHistory, 'cluster')
    .update('controllers', (stored) => afterDeployment(stored?.controllers ?? [], app));
  const names = new Set(app.controllers.map(({ name }) => name));
  const controllers = app.controllers.map((controller) => {
    const [first] = history.controllers.find((known) => isOf(known, controller))?.names ?? [];
    if (first === undefined || names.has(first)) return controller;
    log.info('A renamed controller keeps its first name', {
      controller: first,
      renamedTo: controller.name,
    });
    // Conditions are for people and their tools, and follow the app.
    return { ...controller, name: first, condition: conditionType(controller, app) };
  });
  return { ...app, controllers };
}

const isOf = ({ kind, names }: Known, controller: AnyController): boolean =>
  kind === kindOf(controller) && names.includes(controller.name);

/** It is a rename if one deployment takes one controller from a kind, and gives it one. */
function afterDeployment(before: readonly Known[], { controllers }: App): ControllerHistory {
  const isDeployed = (known: Known): boolean => controllers.some((each) => isOf(known, each));
  const added = controllers.filter((each) => !before.some((known) => isOf(known, each)));
  const removed = before.filter((known) => !known.isRemoved && !isDeployed(known));
  const renamed = new Map(
    removed.flatMap((known) => {
      const [successor, ...others] = added.filter((each) => kindOf(each) === known.kind);
      const isOnly =
        others.length === 0 && removed.every((each) => each === known || each.kind !== known.kind);
      return successor && isOnly ? [[known, successor] as const] : [];
    }),
  );
  const kept = before.map((known) => {
    const successor = renamed.get(known);
    return successor
      ? { ...known, names: [...known.names, successor.name] }
      : { ...known, isRemoved: !isDeployed(known) };
  });
  const successors = new Set(renamed.values());
  const fresh = added.filter((each) => !successors.has(each));
  return {
    controllers: [
      ...kept,
      ...fresh.map((each) => ({ kind: kindOf(each), names: [each.name], isRemoved: false })),
    ],
  };
}
