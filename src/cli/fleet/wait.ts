// Waits for a version to reach its readers, and tells how far it is.
import type { Fleet } from '../../tools/fleet/fleet.ts';
import type { Reader } from '../../tools/fleet/readers.ts';
import { follow, type Following } from '../../tools/fleet/rollout/spread.ts';
import {
  isLatestStopped,
  rolloutsOf,
  traceOfRollout,
  type RolloutTrace,
} from '../../tools/fleet/rollout/waves.ts';
import { traceOf, type State, type Trace } from '../../tools/fleet/trace.ts';
import { placeColumns } from './get.ts';
import { hintsOn, LiveView, type Snapshot } from './live.ts';
import { note, progress, type Report } from './report.ts';
import { age, listing, span, type Tone } from './table.ts';
import { rolloutLines } from './waves.ts';

const tones: Record<State, Tone> = {
  ...{ Current: 'green', Fixed: 'dim', Failing: 'red', Stopped: 'red' },
  ...{ Behind: 'yellow', Delayed: 'yellow', Held: 'yellow', Suspended: 'yellow' },
};

interface Wait extends Pick<Following, 'pick' | 'isDone'> {
  /** Whom to wait for. The others only tell which version is the latest. */
  isShown: (each: Trace) => boolean;
  seconds: number;
  trace?: typeof traceOf;
  /** Default: the latest version. */
  goal?: string;
  /** The wait ends if the waves stop the version. */
  endsAtStop?: true;
}

export async function waitFor(fleet: Fleet, first: Reader[], wait: Wait): Promise<Report> {
  const { pick, isShown, isDone, seconds, trace = traceOf, goal = 'the latest version' } = wait;
  // No time will bring it to these.
  const isOver = (each: Trace): boolean => isDone(each) || each.state === 'Fixed';
  const live = process.stderr.isTTY && process.env.TERM !== 'dumb' && new LiveView(process.stderr);
  const tell = progress();
  const last: { rollouts: RolloutTrace[]; isStopped: boolean } = { rollouts: [], isStopped: false };
  const all = await follow(fleet, first, {
    ...{ pick, isDone: isOver, signal: AbortSignal.timeout(seconds * 1000) },
    trace: (readers) => trace(readers).filter(isShown),
    async onLook(shown, readers) {
      const found = await rolloutsOf(fleet, shown);
      last.rollouts = found.map(traceOfRollout);
      last.isStopped =
        wait.endsAtStop === true && found.some(({ rollout }) => isLatestStopped(rollout, readers));
      const snapshot = { goal, readers: shown, isDone, rollouts: last.rollouts };
      if (live) live.show(snapshot);
      else if (!shown.every(isOver) && !last.isStopped) tell(waitingText(snapshot, isOver));
      return last.isStopped;
    },
  }).finally(() => live && live.close());
  if (last.isStopped) note('The version was stopped, so it will not reach every reader.');
  else if (!all.every(isOver)) note(`Not every reader has the version after ${span(seconds)}.`);
  for (const each of all) if (each.state === 'Fixed' && !isDone(each)) note(fixedText(each));
  return { ...reportOf(all, last.rollouts), isWell: all.every(isDone) && !last.isStopped };
}

function waitingText({ goal, readers, isDone }: Snapshot, isOver: Wait['isDone']): string {
  const lagging = new Set(
    readers.filter((each) => !isOver(each)).map(({ cluster, state }) => `${cluster} (${state})`),
  );
  return [
    `${readers.filter(isDone).length} of ${readers.length} have ${goal}`,
    `Waiting for ${[...lagging].join(', ')}`,
    ...hintsOn(readers),
  ].join('. ');
}

export function fixedText({ cluster, kind, namespace = '', name, track }: Trace): string {
  const why = track
    ? `It asks for the version ${track}`
    : 'It does not refresh, because of its refresh settings or an immutable target';
  return `${cluster}: ${kind} ${namespace}/${name} may still hold an old value. ${why}.`;
}

export function reportOf(readers: Trace[], rollouts: RolloutTrace[]): Report {
  const sources = new Set(readers.map(({ location }) => location));
  const spellings = new Set(readers.map(({ source }) => source));
  const lines = listing(readers, {
    ...placeColumns,
    TARGET: ({ target }) => target,
    SOURCE: ({ source, location, track }) =>
      (sources.size > spellings.size ? location : source) + (track ? `@${track}` : ''),
    VERSION: ({ version }) => version,
    SINCE: ({ since }) => age(since),
    STATE: ({ state }) => ({ text: state, tone: tones[state] }),
    DETAIL: ({ message, latest }) => message ?? (latest && `The latest is ${latest}.`),
  });
  return {
    json: { readers, rollouts },
    lines: [...lines, ...rollouts.flatMap((each) => rolloutLines(each))],
  };
}
