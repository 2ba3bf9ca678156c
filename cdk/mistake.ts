import type { Construct } from 'constructs';
import { UserError } from '../src/tools/build/errors.ts';

/** What would otherwise fail during a deployment, or silently after it. The message has the mend. */
export function mistake(scope: Construct, message: string): UserError {
  return new UserError(`${scope.node.path}: ${message}`);
}
