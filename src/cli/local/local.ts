import { once } from 'node:events';
import { watchApp } from '../../tools/build/bundling/watch-app.ts';
import { StackError } from '../../local/errors.ts';
import { startStack, type Stack } from '../../local/stack.ts';
import { runExample } from './example.ts';
import { exampleHints } from './hints.ts';
import { develop, warnOfUnservedKinds } from './develop.ts';
import { withProgress } from './progress.ts';

export interface LocalOptions {
  app?: string;
  crds?: string[];
  once?: boolean;
  delay?: Map<string, number>;
}

export async function local(options: LocalOptions): Promise<void> {
  process.env.AWS_EC2_METADATA_DISABLED = 'true';
  const interrupt = new AbortController();
  // These stay for good: a terminal and npm each pass a signal on, and the second must not kill us.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt.abort());

  const { app, crds, delay: propagationDelays } = options;
  const withStack = async (use: (stack: Stack) => Promise<void>): Promise<void> => {
    const { signal } = interrupt;
    const stack = await withProgress((progress) =>
      startStack({ app, crds, propagationDelays, servers: true, progress, signal }),
    );
    await use(stack).finally(() => stack.stop());
  };
  try {
    if (app === undefined) await withStack(options.once ? runExample : showExample);
    else if (options.once) await withStack(confirmUp);
    // The watch begins first, or a save made while the stack starts would be missed.
    else await watchApp(app, (nextSave) => withStack((stack) => develop(stack, nextSave)));
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    if (options.once) throw new StackError('Interrupted before it was done.');
  }
}

async function showExample(stack: Stack): Promise<void> {
  await runExample(stack);
  await stack.workspace.publish(stack.env);
  console.log(exampleHints(stack));
  if (!stack.signal.aborted) await once(stack.signal, 'abort');
  stack.signal.throwIfAborted();
}

async function confirmUp(stack: Stack): Promise<void> {
  await stack.idle();
  console.log(`\n${stack.app.build.file} came up in every cluster.`);
  await warnOfUnservedKinds(stack);
}
