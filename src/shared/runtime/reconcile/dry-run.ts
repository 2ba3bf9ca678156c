import type { AnyOutcome } from '../../kit/controller.ts';
import type { Live } from '../../kube/objects.ts';
import { untilAborted } from '../../util/waiting.ts';
import type { Extension } from '../extension.ts';
import { ReconcileContext } from './context.ts';
import { checkedOutcome } from './outcome.ts';
import type { Run } from './run.ts';

/** What a controller would return, with the context and the checks of a reconcile. Nothing is applied. */
export function dryRunOutcome(
  run: Run,
  live: Live,
  extensions: readonly Extension[],
): Promise<AnyOutcome> {
  const { controller, signal } = run;
  const ctx = new ReconcileContext(run, extensions);
  return untilAborted(signal, async () => {
    const object = controller.kind.parse(structuredClone(live));
    if (live.metadata.deletionTimestamp || (await controller.serves?.(object, ctx)) === false)
      return {};
    return checkedOutcome(controller, await controller.reconcile(object, ctx));
  });
}
