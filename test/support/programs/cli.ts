import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import { execute } from '../../../src/cli/execute.ts';

/** It never sees the kubeconfig or the keys of whoever runs the tests. */
const bare = {
  PATH: process.env.PATH,
  NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
  OUTRIGGER_TEST_SCRATCH: process.env.OUTRIGGER_TEST_SCRATCH,
  HOME: '/no/home',
  KUBECONFIG: '/no/kubeconfig',
  AWS_EC2_METADATA_DISABLED: 'true',
};

/** Runs the command without blocking, as a local stack serves from this very process. */
export async function outrigger(args, { input = '', env, cwd } = {}) {
  const command = [resolve('src/cli/main.ts'), ...args];
  const child = spawn(process.execPath, command, { cwd, env: { ...bare, ...env } });
  child.stdin.end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, stderr };
}

/** The same with no process to start, which would take most of a test's time. Only one may run at a time. */
export async function inProcess(args, { input = '', env } = {}) {
  const run = { stdout: '', stderr: '' };
  const spies = [
    jest.replaceProperty(process, 'env', { ...bare, ...env }),
    jest.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([Buffer.from(input)])),
    jest.spyOn(console, 'error').mockImplementation((text) => (run.stderr += `${text}\n`)),
    jest.spyOn(process.stdout, 'write').mockImplementation((text, done) => {
      run.stdout += text;
      done();
    }),
  ];
  try {
    await execute(args);
    return { ...run, status: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) (spy.restore ?? spy.mockRestore)();
  }
}
