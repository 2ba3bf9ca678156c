import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Child } from './child.ts';
import { poll } from './polling.ts';
import { type Component, type Site, StackError } from './site.ts';

export interface Invocation {
  args: readonly string[];
  env: Record<string, string>;
}

export interface ProgramOptions {
  name: string;
  /** One of the stack's programs, or an absolute path. */
  command: string;
  /** A function is asked at each start, and gives variables too. */
  args: readonly string[] | (() => Promise<Invocation>);
  env?: Record<string, string>;
  isReady: () => Promise<boolean>;
  /** How long it has after SIGTERM. By default it is killed at once. */
  graceMs?: number;
}

const startTimeoutMs = 90_000;

export const launchProgram = (site: Site, options: ProgramOptions): Promise<void> =>
  site.launch(new Program(site, options));

/** A component that is one process. */
export class Program implements Component {
  readonly name: string;
  readonly #site: Site;
  readonly #options: ProgramOptions;
  #child: Child | undefined;

  constructor(site: Site, options: ProgramOptions) {
    this.name = options.name;
    this.#site = site;
    this.#options = options;
  }

  get pid(): number | undefined {
    return this.#child?.process.pid;
  }

  async start(): Promise<void> {
    if (this.#child) return;
    const { workspace, tools, signal } = this.#site;
    const { command, args: given, isReady } = this.#options;
    const { args, env: own } =
      typeof given === 'function' ? await given() : { args: given, env: this.#options.env };
    signal.throwIfAborted();
    // Most are written in Go, and by default spend much of their start collecting garbage.
    const env = { PATH: tools, HOME: workspace.state, GOGC: '250', ...own };
    const log = workspace.logOf(this.name);
    const child = new Child({ command: resolve(tools, command), args, env, log });
    this.#child = child;

    const died = new AbortController();
    let started = false;
    void child.ended.then((how) => {
      const expected = this.#child !== child;
      if (!expected) this.#child = undefined;
      if (!started) died.abort(this.#failure('did not start', how));
      else if (!expected) this.#site.crashed(this.#failure('stopped', how));
    });
    const options = { timeoutMs: startTimeoutMs, signal: AbortSignal.any([signal, died.signal]) };
    started = await poll(isReady, options);
    died.signal.throwIfAborted();
    if (!started)
      throw this.#failure('did not start', `it was not ready in ${startTimeoutMs / 1000} s`);
  }

  async stop(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    await child?.stop(this.#options.graceMs);
  }

  #failure(what: string, why: string): StackError {
    return componentError(`${this.name} ${what}: ${why}.`, this.#site.workspace.logOf(this.name));
  }
}

export function componentError(message: string, log: string): StackError {
  const lines = stripVTControlCharacters(readFileSync(log, 'utf8')).split('\n').filter(Boolean);
  const tail = lines.slice(-3).map((line) => `  ${line.slice(0, 300)}`);
  return new StackError([message, ...tail, `See ${log}`].join('\n'));
}
