// Keeps `push` and `unhold` from delivering a version that was rolled back or stopped.
import type { Hold } from '../../../extensions/rollout-policy/overrides.ts';
import { isStopped, type Rollout } from '../../../extensions/rollout-policy/waves/rollout.ts';
import { InputError } from '../../generate/errors.ts';
import { commonRevision, lineOf, newestOf, type Reader } from '../readers.ts';
import { recall, type Asking } from './recall.ts';
import { rejectedBy } from './rollback.ts';

const whatToDo = 'Put a good value in the store first. To deliver this one, add --force.';

/** A status may be behind the store, so a reader is asked which version is the latest. */
export async function refuseRejected(
  asking: Asking,
  holds: readonly Hold[],
  readers: readonly Reader[],
): Promise<void> {
  const all = holds.flatMap(({ rejected = [] }) => rejected);
  const lines = [...new Map(all.map((each) => [lineOf(each), each])).values()].map((line) => ({
    line,
    peers: readers.filter(({ source }) => lineOf(source) === lineOf(line)),
  }));
  const read = lines.filter(({ peers }) => peers.length > 0);
  // The clusters that the command is aimed at may read the source in only one of several accounts.
  const concerned = read.length > 0 && asking.fleet.missing.length === 0 ? read : lines;
  const checks = concerned.map(async ({ line, peers }) => {
    const { latest } = await recall(asking, peers).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `${line.location} is rolled back, and its latest version may still be the rejected one. To go on anyway, add --force. ${error.message}`,
      );
    });
    const revision = commonRevision(latest.revision);
    const hold = holds.find((each) => rejectedBy(each, line).includes(revision));
    if (!hold) return;
    const { source, by, time, reason } = hold;
    throw new InputError(
      `The latest version of ${source}, ${latest.version}, was rolled back by ${by} at ${time}${reason ? ` (${reason})` : ''}. ${whatToDo}`,
    );
  });
  await Promise.all(checks);
}

/** The readers must have looked at the store just now. */
export async function refuseStopped(
  asking: Asking,
  rollouts: readonly Rollout[],
  readers: readonly Reader[],
): Promise<void> {
  const checks = rollouts.map(async (rollout) => {
    const peers = readers.filter(
      ({ source, follows, isSuspended }) =>
        follows && !isSuspended && lineOf(source) === lineOf(rollout),
    );
    if (rollout.stopped.length === 0 || peers.length === 0) return;
    const cause = await whyStopped(asking, rollout, peers);
    if (cause === undefined) return;
    throw new InputError(`The latest version of ${rollout.key} was stopped. ${cause} ${whatToDo}`);
  });
  await Promise.all(checks);
}

async function whyStopped(
  asking: Asking,
  rollout: Rollout,
  peers: readonly Reader[],
): Promise<string | undefined> {
  if (rollout.revision !== '')
    return causeFor(rollout, (await recall(asking, peers)).latest.revision);
  // A value with no version has a digest of its own in each cluster.
  const isKnown = (reader: Reader): boolean =>
    reader.source.withheld?.reason === 'Stopped' ||
    causeFor(rollout, newestOf(reader)?.revision) !== undefined;
  const clusters = Map.groupBy(peers, ({ object }) => object.cluster).values();
  return isStopped(rollout) && clusters.some((own) => own.every(isKnown))
    ? rollout.cause
    : undefined;
}

export const causeFor = ({ stopped }: Rollout, revision = ''): string | undefined =>
  stopped.find((each) => each.revision === commonRevision(revision))?.cause;
