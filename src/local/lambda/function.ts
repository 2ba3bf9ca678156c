import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { functionSettings } from '../../tools/build/infrastructure.ts';
import { ownModule } from '../../tools/build/paths.ts';
import { account, region } from '../aws/account.ts';
import { Child } from '../child.ts';
import { componentError } from '../program.ts';
import type { Site } from '../site.ts';
import type { Invocation, Reply } from './sandbox-main.ts';

/** A bundle, run as Lambda runs it: in processes that are reused, and killed when they overrun. */
export class LocalFunction {
  readonly name: string;
  /** Each process gets it as it starts. */
  readonly env: Record<string, string>;
  readonly #log: string;
  readonly #all = new Set<Child>();
  #bundle: string;
  #idle: Child[] = [];

  constructor(
    site: Pick<Site, 'workspace'>,
    name: string,
    bundle: string,
    env: Record<string, string>,
  ) {
    this.name = name;
    this.#bundle = bundle;
    this.env = { ...env, AWS_LAMBDA_FUNCTION_NAME: name };
    this.#log = site.workspace.logOf(name);
  }

  get arn(): string {
    return `arn:aws:lambda:${region}:${account}:function:${this.name}`;
  }

  async warmUp(sandboxes: number): Promise<void> {
    this.#idle.push(...(await Promise.all(Array.from({ length: sandboxes }, () => this.#spawn()))));
  }

  /** New invocations run the new code, and those under way finish. If it does not load, nothing changes. */
  async update(bundle: string): Promise<void> {
    const fresh = await this.#spawn(bundle);
    const outdated = this.#idle;
    this.#bundle = bundle;
    this.#idle = [fresh];
    await Promise.all(outdated.map((sandbox) => sandbox.stop()));
  }

  async invoke(
    event: unknown,
    timeoutMs = functionSettings.timeoutSeconds * 1000,
    arn = this.arn,
  ): Promise<Reply> {
    const bundle = this.#bundle;
    const sandbox = this.#idle.pop() ?? (await this.#spawn());
    const invocation: Invocation = {
      event,
      arn,
      requestId: randomUUID(),
      deadline: Date.now() + timeoutMs,
    };
    const timer = setTimeout(() => void sandbox.stop(), timeoutMs);
    sandbox.process.send(invocation);
    const reply = await nextReply(sandbox);
    clearTimeout(timer);
    if (bundle !== this.#bundle) await sandbox.stop();
    else if (reply) this.#idle.push(sandbox);
    return reply ?? { ok: false };
  }

  /** Ends every process, in the middle of its invocation if it has one. */
  async kill(): Promise<void> {
    await Promise.all([...this.#all].map((sandbox) => sandbox.stop()));
  }

  async #spawn(bundle = this.#bundle): Promise<Child> {
    const sandbox = new Child({
      command: process.execPath,
      args: [ownModule('src/local/lambda/sandbox-main.ts'), join(bundle, 'index.mjs')],
      env: this.env,
      log: this.#log,
      ipc: true,
    });
    this.#all.add(sandbox);
    void sandbox.ended.then(() => {
      this.#all.delete(sandbox);
      this.#idle = this.#idle.filter((other) => other !== sandbox);
    });
    if (await nextReply(sandbox)) return sandbox;
    throw componentError(`${this.name} did not start: ${await sandbox.ended}.`, this.#log);
  }
}

/** Undefined if the process ends first. */
function nextReply({ process: child }: Child): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const finish = (reply?: Reply): void => {
      child.off('message', finish).off('close', ended);
      resolve(reply);
    };
    const ended = (): void => finish();
    child.on('message', finish).on('close', ended);
  });
}
