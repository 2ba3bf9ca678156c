import { enableCompileCache } from 'node:module';
import { KubeError } from '../shared/kube/errors.ts';
import { UserError } from '../tools/build/errors.ts';
import { ending, program } from './program.ts';

// Most of a short command's time goes to compiling the clients of AWS and Kubernetes.
enableCompileCache();

try {
  await program.parseAsync();
} catch (error) {
  const isExplained = error instanceof UserError || error instanceof KubeError;
  console.error(isExplained ? `\noutrigger: ${error.message}` : error);
  process.exitCode = ending.failure;
}
if (ending.isAbrupt) process.exit();
