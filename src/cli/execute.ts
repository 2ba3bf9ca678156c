import { KubeError } from '../shared/kube/errors.ts';
import { UserError } from '../tools/build/errors.ts';
import { ending, program } from './program.ts';

/** Runs a command line. If it fails, says why and sets the exit status. */
export async function execute(args: readonly string[]): Promise<void> {
  ending.failure = 1;
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    const isExplained = error instanceof UserError || error instanceof KubeError;
    console.error(isExplained ? `\noutrigger: ${error.message}` : error);
    process.exitCode = ending.failure;
  }
}
