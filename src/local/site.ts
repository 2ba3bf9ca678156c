import getPort from 'get-port';
import type { StackError } from './errors.ts';
import type { Workspace } from './workspace.ts';

/** A part of the stack that can be stopped, and started again with its state and its address. */
export interface Component {
  name: string;
  /** If it is one process, and running. */
  pid?: number;
  /** Resolves once it serves. Does nothing if it is running. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** What every part of one stack is given. */
export interface Site {
  workspace: Workspace;
  /** The folder of the installed programs. */
  tools: string;
  /** Aborts when the stack is to end. */
  signal: AbortSignal;
  /** Starts a component, and has it stopped with the stack. */
  launch(component: Component): Promise<void>;
  crashed(error: StackError): void;
}

export const loopback = '127.0.0.1';

export function freePort(): Promise<number> {
  return getPort({ host: loopback });
}

export function localUrl(port: number, scheme = 'http'): string {
  return `${scheme}://${loopback}:${port}`;
}
