// One reconcile of a PushSecret: list its keys, push them, and then delete what is no longer wanted.
import { isDeepStrictEqual } from 'node:util';
import { throwWithoutValues } from '../../providers/faults.ts';
import { shownVersion } from '../../providers/store.ts';
import { TerminalError, type Outcome } from '../../shared/index.ts';
import { Postponed } from '../../shared/unstable.ts';
import { durationSeconds } from '../../shared/util/duration.ts';
import { isReleased } from '../external/adoption/annotations.ts';
import { shortestSeconds } from '../external/sync/refresh.ts';
import { listed } from '../external/text.ts';
import { deleteAll } from './deletion.ts';
import { entryId, idOf, type Entry } from './entries.ts';
import { withForceSyncsSeen } from './generated.ts';
import { awaitHandover, awaitsHandover, released } from './handover.ts';
import type { PushInputs } from './inputs.ts';
import type { PushStatus } from './kinds.ts';
import { Progress, requestOf } from './progress.ts';
import { wantedOf } from './wanted.ts';

type Report = Pick<Outcome, 'ready' | 'pending' | 'stalled' | 'after'>;

/** Where a store has no compare-and-set, a write that met another's is found by looking again. */
const confirmSeconds = 5;
/** The end of a conflict or of a pause may come with no event. */
const stalledSeconds = 300;

export async function reconcile(inputs: PushInputs): Promise<Report & { status: PushStatus }> {
  const { object } = inputs;
  const progress = new Progress(inputs);
  if (isReleased(object)) return released(progress, object);
  const isWaiting = awaitsHandover(object);
  const interval = durationSeconds(object.spec.refreshInterval);
  if (interval === 0 && !isWaiting && progress.before.syncedResourceVersion === requestOf(object))
    return { status: progress.before, ready: readyOf(progress, inputs) };

  const outcome = await (isWaiting ? awaitHandover : converge)(progress, inputs).catch(
    (error: unknown) => failed(error, progress, inputs),
  );
  const waits = [
    outcome.after,
    interval > 0 ? Math.max(interval, shortestSeconds) : undefined,
    progress.hasWritten ? confirmSeconds : undefined,
  ].filter((each) => each !== undefined);
  return {
    ...outcome,
    status: progress.status,
    after: waits.length > 0 ? Math.min(...waits) : undefined,
  };
}

/** A throw would leave status as it was, so what has been done is recorded first. */
function failed(error: unknown, progress: Progress, { ctx }: PushInputs): Report {
  if (error instanceof TerminalError) {
    const { reason, message } = error;
    return {
      stalled: { reason, message },
      after: ['Conflict', 'Loop', 'GeneratedValueLost'].includes(reason)
        ? stalledSeconds
        : undefined,
    };
  }
  const asStored = (status: PushStatus): unknown =>
    JSON.parse(JSON.stringify({ pushed: [], ...status }));
  const isRecorded = isDeepStrictEqual(asStored(progress.status), asStored(progress.before));
  if (isRecorded || ctx.isDryRun || error instanceof Postponed) throwWithoutValues(error);
  return {
    pending: { reason: 'Progressing', message: 'Not all of its keys are pushed yet.' },
    after: 1,
  };
}

async function converge(progress: Progress, inputs: PushInputs): Promise<Report> {
  const { object, ctx, kinds } = inputs;
  const { entries, push, absence } = await wantedOf(progress, inputs);
  const deletes = object.spec.deletionPolicy === 'Delete';
  if (absence && !deletes) return { stalled: absence };
  // Status has a key before the store does, so that no crash leaves one that is never deleted.
  if (progress.list(entries) && deletes && !ctx.isDryRun) {
    ctx.enqueue(kinds.PushSecret, object.metadata);
    return { pending: { reason: 'Progressing', message: 'It is about to push.' }, after: 1 };
  }
  await push();
  progress.fields.seenForceSyncs = withForceSyncsSeen(object);

  const capped = await prune(entries, progress, inputs);
  if (capped) return capped;
  if (absence) return { stalled: absence };
  progress.fields.syncedResourceVersion = requestOf(object);
  return { ready: readyOf(progress, inputs) };
}

/** Returns an outcome if the cap stops it. */
async function prune(
  entries: readonly Entry[],
  progress: Progress,
  inputs: PushInputs,
): Promise<Report | undefined> {
  const wanted = new Set(entries.map(entryId));
  const { staying = [], going = [] } = Object.groupBy(progress.records.values(), (record) =>
    wanted.has(idOf(record)) ? 'staying' : 'going',
  );
  const refusal =
    inputs.object.spec.deletionPolicy === 'Delete'
      ? // One store may have two addresses, and a move between them must not delete what it has just pushed.
        await deleteAll(going, inputs, ({ key, property }, { version }) =>
          staying.some(
            (each) =>
              each.key === key &&
              each.property === property &&
              each.version === (version && shownVersion(version)),
          ),
        )
      : undefined;
  progress.fields.deletionTicket = refusal?.ticket;
  if (refusal) {
    const message = `It would delete from ${listed(going.map(({ location }) => location))}, but nothing is deleted. ${refusal.message}`;
    return { stalled: { reason: 'DeletionCapped', message }, after: refusal.after };
  }
  for (const record of going) progress.records.delete(idOf(record));
  return undefined;
}

function readyOf({ records }: Progress, { object }: PushInputs): Report['ready'] {
  const own = [...records.values()].filter(({ since }) => since).length;
  const left = records.size - own;
  const message = [
    `${own} ${own === 1 ? 'value is' : 'values are'} pushed.`,
    left > 0 && `${left} of somebody else's ${left === 1 ? 'is' : 'are'} left alone.`,
    durationSeconds(object.spec.refreshInterval) === 0 &&
      'refreshInterval is 0, so later changes are not pushed.',
  ];
  return { reason: 'Synced', message: message.filter(Boolean).join(' ') };
}
