import { enableCompileCache } from 'node:module';
import { execute } from './execute.ts';
import { ending } from './program.ts';

// Most of a short command's time goes to compiling the clients of AWS and Kubernetes.
enableCompileCache();

await execute(process.argv.slice(2));
if (ending.isAbrupt) process.exit();
