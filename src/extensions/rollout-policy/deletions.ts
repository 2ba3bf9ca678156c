import { digest } from '../../shared/util/digest.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import type { DeletionRefusal } from '../../shared/kit/context.ts';
import { withState } from '../../shared/runtime/failure.ts';
import { keyId, type ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import { defaultDeletionCap } from '../../hosts/cell/tables/registry-entry.ts';
import type { Deletions } from '../../shared/runtime/state/records.ts';

/** Counts deletions against the cluster's cap. Past that, all wait for a person, however long it takes. */
export async function admitDeletion(
  { cluster, state, clock, metrics, settings }: Scope,
  reader: ReconcileKey,
  ticket: number | undefined,
  names: readonly string[] = [''],
): Promise<DeletionRefusal | undefined> {
  const { count, windowSeconds } = cluster.deletionCap ?? defaultDeletionCap;
  const approval = cluster.orders?.approval?.number ?? 0;
  if (ticket !== undefined && ticket < approval) return undefined;

  const ids = names.map((name) => digest(keyId(reader) + name).slice(0, 16));
  const uncounted = ({ admitted }: Pick<Deletions, 'admitted'>): string[] =>
    ids.filter((id) => !admitted.some((each) => each.id === id));
  const deletions = await withState('count a deletion', () =>
    state.changeDeletions((stored) => {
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
      return {
        ...last,
        isStopped,
        admitted: isStopped ? admitted : [...admitted, ...added],
      };
    }),
  );
  if (uncounted(deletions).length === 0) return undefined;

  metrics.count('deletions_stopped_total');
  const message =
    `The cluster has a cap of ${count} deletions in ${windowSeconds} s, and no more go until a person agrees. ` +
    `Undo the change or, if it is meant, run: outrigger deletions allow --cluster ${cluster.name}`;
  return { ticket: deletions.approval, message, after: settings.orderRecheckSeconds };
}
