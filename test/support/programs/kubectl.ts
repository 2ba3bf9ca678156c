import { join } from 'node:path';
import { ensureTools, run } from '../../../src/local/tools.ts';

/** For what kubectl does by itself: it has no kubeconfig, and nothing listens at its server. */
export async function offlineKubectl(args, cwd) {
  const program = join(await ensureTools(() => undefined), 'kubectl');
  const env = { HOME: process.env.OUTRIGGER_TEST_SCRATCH, KUBECONFIG: '/dev/null' };
  const options = { cwd, env, maxBuffer: 2 ** 28 };
  return (await run(program, [...args, '--server=http://127.0.0.1:9'], options)).stdout;
}
