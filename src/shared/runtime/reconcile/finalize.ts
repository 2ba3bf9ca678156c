// How a controller parts with an object.
import type { Reporter } from '../reporting/reporter.ts';
import type { Result } from '../result.ts';
import { callController } from './call-controller.ts';
import { Children } from './children.ts';
import type { ReconcileContext } from './context.ts';
import { annotateInventory } from './inventories.ts';
import type { Primary } from './primary.ts';

const deleting: Result = {
  state: 'progressing',
  reason: 'Deleting',
  message: 'It is being deleted.',
};

/** For an object that is being deleted. Returns what that still waits for, if anything. */
export async function finalize(
  primary: Primary,
  ctx: ReconcileContext,
  reporter: Reporter,
): Promise<Result | undefined> {
  const { run, hooks } = primary;
  const { controller } = run;
  if (!primary.hasFinalizer) return undefined;
  if (primary.isHeldByExtension) {
    for (const each of hooks) each.beforeController?.();
    const result = await reporter.report({ remote: [] }, deleting);
    if (result !== deleting) return result;
  }
  if (controller.cleanup)
    await callController(run, primary.live, (typed) => controller.cleanup?.(typed, ctx));
  const waiting = await new Children(primary).deleteCrossNamespace();
  await (waiting ? reporter.show(waiting) : primary.setFinalizer(false));
  return waiting;
}

/** For an object that the controller does not serve. Its children are forgotten, and left as they are. */
export async function release(primary: Primary): Promise<Result> {
  await annotateInventory(primary, []);
  await primary.setFinalizer(false);
  return { state: 'ready', reason: 'NotServed', message: "The object is another controller's." };
}
