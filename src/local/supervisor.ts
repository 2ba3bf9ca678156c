import { StackError } from './errors.ts';
import type { Component, Site } from './site.ts';
import type { Workspace } from './workspace.ts';

/** Knows every component of a stack, so that all can be ended whatever became of the start. */
export class Supervisor implements Site {
  readonly workspace: Workspace;
  readonly tools: string;
  readonly signal: AbortSignal;
  readonly #end = new AbortController();
  readonly #components: Component[] = [];

  constructor(workspace: Workspace, tools: string, signal?: AbortSignal) {
    this.workspace = workspace;
    this.tools = tools;
    this.signal = AbortSignal.any(signal ? [signal, this.#end.signal] : [this.#end.signal]);
  }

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
