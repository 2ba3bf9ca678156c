import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';

export interface ChildOptions {
  command: string;
  args: readonly string[];
  /** All of it: nothing is inherited, so no real credential or proxy can reach a component. */
  env: Record<string, string>;
  log: string;
  ipc?: boolean;
}

const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** A process that does not outlive this one. */
export class Child {
  readonly process: ChildProcess;
  /** Says how it ended. */
  readonly ended: Promise<string>;

  constructor({ command, args, env, log, ipc }: ChildOptions) {
    const output = openSync(log, 'a');
    const child = spawn(command, args, {
      env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE, ...env },
      stdio: ['ignore', output, output, ipc ? 'ipc' : 'ignore'],
    });
    closeSync(output);
    running.add(child);
    this.process = child;
    this.ended = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(`it could not be run (${error.message})`));
      child.on('exit', (status, signal) => {
        resolve(signal ? `it was ended by ${signal}` : `it exited with status ${String(status)}`);
      });
    }).finally(() => running.delete(child));
  }

  async stop(graceMs = 0): Promise<void> {
    this.process.kill(graceMs > 0 ? 'SIGTERM' : 'SIGKILL');
    const timer = setTimeout(() => this.process.kill('SIGKILL'), graceMs);
    await this.ended;
    clearTimeout(timer);
  }
}
