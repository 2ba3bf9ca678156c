import { UserError } from '../build/errors.ts';

/** A fault of the input. Its message quotes that input, and goes to a terminal. */
export class InputError extends UserError {
  constructor(message: string) {
    super(visible(message));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message.replace(/\n.*/s, '') : String(error);
}

/** What would end a line, or make a terminal or an editor show something other than is there. */
const invisible = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

export function visible(text: string): string {
  return text.replace(
    invisible,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
