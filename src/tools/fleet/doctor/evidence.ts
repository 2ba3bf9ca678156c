// What can be learnt of one cluster: through the function, and from this machine.
import { KubeError } from '../../../shared/kube/errors.ts';
import { deniedAmong } from '../../../shared/kube/rights.ts';
import type { Findings } from '../../../shared/runtime/probe.ts';
import { UserError } from '../../build/errors.ts';
import { installationOf } from '../../build/names.ts';
import { AwsError } from '../cell.ts';
import type { Entry } from '../entry.ts';
import type { Fleet } from '../fleet.ts';
import { sendProbe } from '../requests.ts';
import { type Inspection, inspect } from '../status.ts';

export interface Evidence {
  entry: Entry;
  /** Why the queue took no probe. */
  queueFault?: string;
  /** Why the answer could not be looked for. */
  ledgerFault?: string;
  /** Absent if the function did not answer. */
  findings?: Findings;
  /** Absent if the API server cannot be asked from here. */
  inside?: Omit<Inspection, 'cluster'>;
  /** What the watcher may not do. Absent if the user may not ask. */
  deniedToWatcher?: string[];
}

/** The function gives up on an API server in less. */
const graceMs = 6000;

export async function gather(fleet: Fleet, entry: Entry, signal: AbortSignal): Promise<Evidence> {
  const looking = inspect(fleet, [entry]);
  // Reconciles that hang on a dead cluster hold its probe up, and there is little more to learn.
  const impatience = new AbortController();
  const grace = AbortSignal.timeout(graceMs);
  void looking.then(
    ([inside]) => {
      const giveUp = (): void => impatience.abort();
      if (!inside && grace.aborted) giveUp();
      else if (!inside) grace.addEventListener('abort', giveUp);
    },
    () => undefined,
  );

  const probed = await probe(entry, AbortSignal.any([signal, impatience.signal]));
  const [inside] = await looking;
  const deniedToWatcher =
    entry.host === 'lambda'
      ? inside && probed.findings && (await deniedToWatcherOf(fleet, entry, probed.findings))
      : undefined;
  return { entry, ...probed, inside, deniedToWatcher };
}

async function probe(
  entry: Entry,
  signal: AbortSignal,
): Promise<Pick<Evidence, 'queueFault' | 'ledgerFault' | 'findings'>> {
  const answer = await sendProbe(entry).catch(faultOf);
  if (typeof answer === 'string') return { queueFault: answer };
  const findings = await answer(signal).catch(faultOf);
  return typeof findings === 'string' ? { ledgerFault: findings } : { findings };
}

/** A right that the user lacks is no fault of the cell's. */
function faultOf(error: unknown): string {
  if (!(error instanceof UserError) || (error instanceof AwsError && error.isDenied)) throw error;
  return error.message;
}

async function deniedToWatcherOf(
  fleet: Fleet,
  entry: Entry,
  { watched }: Findings,
): Promise<string[] | undefined> {
  const { name, namespace = '' } = installationOf(entry.lease.name, entry.lease.namespace).subjects
    .watcher;
  const rights = watched.flatMap((each) => ['list', 'watch'].map((verb) => ({ ...each, verb })));
  const { kube } = await fleet.reach(entry);
  return deniedAmong(kube, rights, `system:serviceaccount:${namespace}:${name}`).catch(
    (error: unknown) => {
      if (!(error instanceof KubeError)) throw error;
      return undefined;
    },
  );
}
