import { UserError } from '../build/errors.ts';
import { visible } from './source-text.ts';

/** A fault of the input. Its message quotes that input, and goes to a terminal. */
export class InputError extends UserError {
  constructor(message: string) {
    super(visible(message));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message.replace(/\n.*/s, '') : String(error);
}
