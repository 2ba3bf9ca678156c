import { PatternError } from './go-regexp.ts';
import { decode } from './bytes.ts';

/** Says where a template went wrong. It never holds a value, or anything made from one. */
export class TemplateError extends Error {
  override name = 'TemplateError';
}

/** What the engine throws inside. Its message may quote names from the template, and no value. */
export class Fault extends Error {
  /** The byte of the template that is at fault, once it is known. */
  at: number | undefined;

  constructor(message: string, at?: number) {
    super(message);
    this.at = at;
  }
}

/** The errors of libraries quote their input, so nothing of them is kept. */
export function asFault(error: unknown, at: number): Fault {
  const problem = error instanceof PatternError ? error.message : 'the engine failed unexpectedly';
  const fault = error instanceof Fault ? error : new Fault(problem);
  fault.at ??= at;
  return fault;
}

/** Runs library code that refuses bad input by throwing. */
export function attempt<T>(problem: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? error : new Fault(problem);
  }
}

export function refuse(problem: string, at?: number): never {
  throw new Fault(problem, at);
}

const longestName = 100;

/** A name from the template's text, fit for a message. */
export function named(name: string): string {
  const shown = decode(name.slice(0, longestName)).replace(/\p{C}/gu, '?');
  return `\`${shown}${name.length > longestName ? '…' : ''}\``;
}

export function located({ at = 0, message }: Fault, source: string): TemplateError {
  const lines = source.slice(0, at).split('\n');
  const column = (lines.at(-1) ?? '').replace(/[\x80-\xbf]+/g, '').length + 1;
  return new TemplateError(`line ${lines.length}, column ${column}: ${message}`);
}
