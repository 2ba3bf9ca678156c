import { UserError } from '../tools/build/errors.ts';
import type { Workspace } from './workspace.ts';

/** A fault of the local stack. */
export class StackError extends UserError {
  override name = 'StackError';
}

/** A part of the stack that can be stopped, and started again with its state and its address. */
export interface Component {
  name: string;
  /** If it is one process, and running. */
  pid?: number;
  /** Resolves once it serves. Does nothing if it is running. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** A component that only has to be told whether it is on. */
export function toggle(name: string, set: (isOn: boolean) => unknown): Component {
  const turn = (isOn: boolean) => (): Promise<void> => Promise.resolve(void set(isOn));
  return { name, start: turn(true), stop: turn(false) };
}

/** What every part of a stack is given. It knows them all, to end them whatever became of the start. */
export class Site {
  readonly workspace: Workspace;
  /** The folder of the installed programs. */
  readonly tools: string;
  /** Aborts when the stack is to end. */
  readonly signal: AbortSignal;
  readonly #end = new AbortController();
  readonly #components: Component[] = [];

  constructor(workspace: Workspace, tools: string, signal?: AbortSignal) {
    this.workspace = workspace;
    this.tools = tools;
    this.signal = AbortSignal.any(signal ? [signal, this.#end.signal] : [this.#end.signal]);
  }

  /** Starts a component, and has it stopped with the stack. */
  async launch(component: Component): Promise<void> {
    this.signal.throwIfAborted();
    this.#components.push(component);
    await component.start().catch((error: unknown) => {
      // The others need not finish starting.
      this.#end.abort(error);
      throw error;
    });
  }

  crashed(error: StackError): void {
    this.#end.abort(error);
  }

  component(name: string): Component {
    const found = this.#components.find((component) => component.name === name);
    if (found) return found;
    const names = this.#components.map((component) => component.name).join(', ');
    throw new StackError(`The stack has no component ${name}. It has ${names}.`);
  }

  /** In reverse, so that each still has what it needs to finish. */
  async stop(): Promise<void> {
    this.#end.abort();
    for (const component of this.#components.splice(0).reverse()) await component.stop();
    await this.workspace.release();
  }
}

export const loopback = '127.0.0.1';

export function localUrl(port: number, scheme = 'http'): string {
  return `${scheme}://${loopback}:${port}`;
}
