import { UserError } from '../tools/build/errors.ts';

/** A fault of the local stack. */
export class StackError extends UserError {
  override name = 'StackError';
}
