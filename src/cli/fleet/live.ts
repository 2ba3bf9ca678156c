// Progress by wave and cluster, drawn over and over in one place of a terminal.
import { clearScreenDown, moveCursor } from 'node:readline';
import type { WriteStream } from 'node:tty';
import type { ClusterProgress, RolloutTrace } from '../../tools/fleet/rollout/waves.ts';
import type { Trace } from '../../tools/fleet/trace.ts';
import { visible } from '../../tools/generate/errors.ts';
import { progressText, rolloutText } from './waves.ts';

export interface Snapshot {
  /** What the readers are to have, such as `the latest version`. */
  goal: string;
  readers: readonly Trace[];
  isDone: (each: Trace) => boolean;
  rollouts: readonly RolloutTrace[];
}

interface Row {
  text: string;
  /** It is the first to go if the terminal is too low. */
  isSpare?: boolean;
}

/** A terminal that does not tell its size says 0. */
type Size = Partial<Record<'columns' | 'rows', number>>;

const barLength = 10;

export function frameOf(snapshot: Snapshot, { columns, rows }: Size, now: number): string[] {
  const all = rowsOf(snapshot, now);
  // The cursor needs a row too.
  const height = Math.max(2, (rows || 24) - 1);
  const wanted = all.length > height ? all.filter(({ isSpare }) => !isSpare) : all;
  const shown = all.length > height ? wanted.slice(0, height - 1) : wanted;
  const hidden = all.length - shown.length;
  const width = (columns || 80) - 1;
  return [...shown.map(({ text }) => text), ...(hidden > 0 ? [`… and ${hidden} more`] : [])]
    .map((text) => Array.from(visible(text)))
    .map((chars) => (chars.length > width ? [...chars.slice(0, width - 1), '…'] : chars).join(''));
}

function rowsOf({ goal, readers, isDone, rollouts }: Snapshot, now: number): Row[] {
  const inWaves = rollouts.flatMap(({ waves }) => waves.flatMap(({ clusters }) => clusters));
  const byCluster = Map.groupBy(readers, ({ cluster }) => cluster);
  const names = [...byCluster.keys(), ...inWaves.map(({ cluster }) => cluster)];
  const width = Math.max(0, ...names.map(({ length }) => length));
  const rowFor = (progress: ClusterProgress, own: Trace[], isUnderWay = false): Row => {
    const lagging = own.filter((each) => !isDone(each));
    const done = own.length - lagging.length;
    const bar = '#'.repeat(Math.floor((barLength * done) / (own.length || 1)));
    const states = [...new Set(lagging.map(({ state }) => state))].join(', ');
    const isBusy = isUnderWay && !['Passed', 'NoReader'].includes(progress.state ?? '');
    const detail =
      isUnderWay && progress.state ? [progress.state, progressText(progress, now)] : [states];
    const counts = `[${bar.padEnd(barLength, '.')}] ${done}/${own.length}`;
    const text = ['', progress.cluster.padEnd(width), counts, ...detail].join('  ').trimEnd();
    return { text, isSpare: lagging.length === 0 && !isBusy };
  };
  const waveRows = rollouts.flatMap((rollout) => {
    const isOwn = ({ location, track }: Trace): boolean =>
      location === rollout.location && track === rollout.track;
    const waves = rollout.waves.flatMap(({ state, clusters }, index) => {
      const own = clusters.map((each) =>
        rowFor(each, (byCluster.get(each.cluster) ?? []).filter(isOwn), state === 'Progressing'),
      );
      const isSpare = own.every((each) => each.isSpare);
      return [{ text: `Wave ${index + 1}: ${state}`, isSpare }, ...own];
    });
    return [{ text: rolloutText(rollout) }, ...waves];
  });
  const others = [...byCluster]
    .filter(([name]) => !inWaves.some(({ cluster }) => cluster === name))
    .map(([cluster, own]) => rowFor({ cluster }, own));
  const heading = `${readers.filter(isDone).length} of ${readers.length} have ${goal}.`;
  const hints = hintsOn(readers).map((text) => ({ text }));
  return [{ text: heading }, ...hints, ...waveRows, ...others];
}

/** The table with the causes is printed only when the wait has ended. */
export const hintsOn = (readers: readonly Trace[]): string[] =>
  readers.some(({ state }) => state === 'Failing')
    ? ['To see why a reader is failing, run: outrigger get --not-ready']
    : [];

/** A wide character may still overrun its line, which must not wrap onto a row that is not counted. */
const [wrapOff, wrapOn] = ['\x1b[?7l', '\x1b[?7h'];

export class LiveView {
  readonly #terminal: WriteStream;
  /** For the countdown. */
  readonly #ticks = setInterval(() => this.#draw(), 1000).unref();
  #snapshot: Snapshot | undefined;
  #height = 0;

  constructor(terminal: WriteStream) {
    this.#terminal = terminal;
  }

  show(snapshot: Snapshot): void {
    this.#snapshot = snapshot;
    this.#draw();
  }

  /** The answer takes its place. */
  close(): void {
    clearInterval(this.#ticks);
    this.#clear();
  }

  #draw(): void {
    if (!this.#snapshot) return;
    const lines = frameOf(this.#snapshot, this.#terminal, Date.now());
    this.#clear();
    this.#terminal.write(`${wrapOff}${lines.join('\n')}\n${wrapOn}`);
    this.#height = lines.length;
  }

  #clear(): void {
    moveCursor(this.#terminal, 0, -this.#height);
    clearScreenDown(this.#terminal);
    this.#height = 0;
  }
}
