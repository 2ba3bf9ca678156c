import { UserError } from '../../tools/build/errors.ts';
import type { NextSave } from '../../tools/build/bundling/watch-app.ts';
import { unservedKinds } from '../../local/kubernetes/install.ts';
import type { Stack } from '../../local/stack.ts';
import { followLog } from './follow-log.ts';
import { appHints } from './hints.ts';

/** Shows the app's log and reloads it on each save, until the stack ends. */
export async function develop(stack: Stack, nextSave: NextSave): Promise<void> {
  const { workspace, signal } = stack;
  await workspace.publish(stack.env);
  console.log(appHints(stack));
  await warnOfUnservedKinds(stack);
  const reloadOnSave = async (): Promise<void> => {
    for (;;) {
      await nextSave(signal);
      await reload(stack);
    }
  };
  await Promise.all([followLog(workspace.logOf('reconcile'), signal), reloadOnSave()]).finally(() =>
    signal.throwIfAborted(),
  );
}

async function reload(stack: Stack): Promise<void> {
  const started = performance.now();
  const last = stack.app.build;
  try {
    await stack.reload();
  } catch (error) {
    if (stack.signal.aborted || stack.app.build !== last || !(error instanceof UserError))
      throw error;
    console.error(`\n${error.message}\n\nThe last good build is still running. Save to try again.`);
    return;
  }
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`\nReloaded ${stack.app.build.file} in ${seconds} s. Every object gets a pass.`);
  await warnOfUnservedKinds(stack);
}

export async function warnOfUnservedKinds({ clusters, app }: Stack): Promise<void> {
  const { kinds } = app.build.access.clusterWide;
  for (const { name, transport } of clusters) {
    for (const { apiVersion, kind } of await unservedKinds(transport, kinds)) {
      console.log(
        `${name} does not serve ${kind} (${apiVersion}) yet: apply its CRD there, or start with --crds FILE.`,
      );
    }
  }
}
