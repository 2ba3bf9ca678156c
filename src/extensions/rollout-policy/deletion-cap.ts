import * as z from 'zod';
import { keyId } from '../../shared/runtime/dependencies/records.ts';
import type { Collection, Host } from '../../shared/runtime/ports.ts';
import type { Run } from '../../shared/runtime/reconcile/run.ts';
import { viaHost } from '../../shared/runtime/result.ts';
import { digest } from '../../shared/util/digest.ts';
import type { DeletionRefusal } from './api.ts';
import { defaultDeletionCap, rolloutSettingsOf } from './overrides.ts';

/** The deletions that count against a cluster's cap. */
export const Deletions = z.object({
  /** The number of the approval since which they have been counted. */
  approval: z.number(),
  admitted: z.array(z.object({ id: z.string(), at: z.number() })),
  isStopped: z.boolean(),
});
export type Deletions = z.infer<typeof Deletions>;

/** Its one record is named `deletions`. */
export function deletionsOf({ state }: Pick<Host, 'state'>): Collection<Deletions> {
  return state.collection(Deletions, 'cluster');
}

/** Counts deletions against the cluster's cap. Past that, all wait for a person, however long it takes. */
export async function admitDeletion(
  { host, key, isDryRun }: Run,
  ticket: number | undefined,
  names: readonly string[] = [''],
): Promise<DeletionRefusal | undefined> {
  const { cluster, clock, metrics, settings } = host;
  const { deletionCap = defaultDeletionCap, orders } = rolloutSettingsOf(host);
  const { count, windowSeconds } = deletionCap;
  const approval = orders?.approval?.number ?? 0;
  if (isDryRun || (ticket !== undefined && ticket < approval)) return undefined;

  const ids = names.map((name) => digest(keyId(key) + name).slice(0, 16));
  const uncounted = ({ admitted }: Pick<Deletions, 'admitted'>): string[] =>
    ids.filter((id) => !admitted.some((each) => each.id === id));
  const deletions = await viaHost(
    'count a deletion in the state table',
    deletionsOf(host).update('deletions', (stored) => {
      const now = clock.now();
      const last =
        stored && stored.approval >= approval
          ? stored
          : { approval, admitted: [], isStopped: false };
      const admitted = last.admitted.filter(({ at }) => at > now - windowSeconds * 1000);
      const added = uncounted({ admitted }).map((id) => ({ id, at: now }));
      if (added.length === 0) return last;
      const isStopped =
        last.isStopped || ticket !== undefined || admitted.length + added.length > count;
      return { ...last, isStopped, admitted: isStopped ? admitted : [...admitted, ...added] };
    }),
  );
  if (uncounted(deletions).length === 0) return undefined;

  metrics.count('deletions_stopped_total');
  const message =
    `The cluster has a cap of ${count} deletions in ${windowSeconds} s, and has reached it. Deletions wait until a person allows them. ` +
    `Undo the change or, if it is meant, run: outrigger deletions allow --cluster ${cluster.name}`;
  return { ticket: deletions.approval, message, after: settings.orderRecheckSeconds };
}
