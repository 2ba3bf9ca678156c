// What it means when the chart's RBAC refuses the functions.
import { RetryableError } from '../kit/errors.ts';
import { hasStatus } from '../kube/errors.ts';
import { refText, type ObjectRef } from '../kube/objects.ts';
import type { Host } from './ports.ts';

/** A refusal may pass. It is for good only where the watcher has stopped looking too. */
export async function isNoLongerServed(
  { dependencies }: Host,
  namespace: string | undefined,
  error: unknown,
): Promise<boolean> {
  if (!hasStatus(error, 403)) return false;
  const served = await dependencies.namespaces();
  return served !== undefined && !served.some((each) => each === namespace);
}

export function explainRead(error: unknown): never {
  throw withFix(
    error,
    "If the chart's value `namespaces` is set, nothing cluster-scoped or in another namespace can be read: use an object of this namespace. Otherwise upgrade the chart.",
  );
}

export function explainToken(account: ObjectRef, error: unknown): never {
  throw withFix(error, `Add ${refText(account)} to the chart's value \`tokenAccounts\`.`);
}

/** Retried, as no event tells of a change of roles. */
function withFix(error: unknown, fix: string): unknown {
  return hasStatus(error, 403)
    ? new RetryableError('NotPermitted', `${error.message}. ${fix}`)
    : error;
}
