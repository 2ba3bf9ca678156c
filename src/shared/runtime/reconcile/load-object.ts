import { hasStatus } from '../../kube/errors.ts';
import type { Live } from '../../kube/objects.ts';
import { objectVersion, partsOf } from '../../messages/key.ts';
import type { Reconcile } from './run.ts';
import type { Wakeup } from './wakeup.ts';

/** Gets the object that a key names. A new one is taken from the server's cache, if it is as its event or a list says. */
export async function loadObject(run: Reconcile): Promise<Live | undefined> {
  const { kube, controller, key, wakeup } = run;
  const version = versionIfNew(wakeup);
  const resourceVersion = partsOf(version ?? '')?.resourceVersion;
  const cached =
    resourceVersion &&
    (await kube.getCached(controller.kind, key.object, resourceVersion).catch(unlessTooNew));
  if (cached && objectVersion(cached.metadata) === version) return cached;
  return kube.get(controller.kind, key.object);
}

/** Only a key that has written nothing may act on what lags: the cache could lack its own last status. */
export function versionIfNew({ last, interrupted, triggers }: Wakeup): string | undefined {
  const [first, ...others] = triggers;
  return !last && !interrupted && others.length === 0 ? first?.version : undefined;
}

/** The event is from before the cluster's storage was restored. */
function unlessTooNew(error: unknown): undefined {
  if (!hasStatus(error, 504)) throw error;
}
