import type { Contender } from '../contenders/contender.ts';
import { apiWrites } from '../meters/api-calls.ts';
import { total } from '../meters/tally.ts';
import type { ByContender, Results } from '../results.ts';
import { median, percentile } from '../sample.ts';
import type { FirstSync } from '../workloads/first-sync.ts';
import { callsOf, medianLatency, medianRate, rateOf, readsOf, rounded } from './figures.ts';

type Figure = number | undefined;

interface Target {
  bound: ['at least' | 'at most', number];
  of(results: Results): Figure;
}

const ratio = (a: Figure, b: Figure): Figure => (a === undefined || !b ? undefined : a / b);

/** Ours over the better of the peer's two, where less is better. */
function overPeer<T>(
  results: ByContender<T>,
  figure: (result: T) => number,
  ours: Contender = 'outrigger',
): Figure {
  const { [ours]: own, peerTuned, peerDefault } = results;
  if (!own || !peerTuned || !peerDefault) return undefined;
  return ratio(figure(own), Math.min(figure(peerTuned), figure(peerDefault)));
}

function rateOver(other: Contender, { firstSync }: Results, ours: Contender = 'outrigger'): Figure {
  const [own, theirs] = [firstSync[ours], firstSync[other]];
  return own && theirs && ratio(medianRate(own), medianRate(theirs));
}

function latencyAt(share: number, { latency }: Results): Figure {
  return latency.outrigger && percentile(latency.outrigger.flat(), share);
}

function watcherPeak(objects: number, { watcher }: Results): Figure {
  const peaks = watcher.find((each) => each.objects === objects);
  return peaks && Math.max(peaks.watchingMiB, ...peaks.listingMiB);
}

const callsPerObject = ({ usage, objects }: FirstSync): number =>
  (total(usage.api) + total(usage.aws)) / objects;

/** The worse of time and calls. */
function scaleRatio({ firstSync: { outrigger: small }, largeSync }: Results): Figure {
  if (!small || !largeSync) return undefined;
  const calls = callsPerObject(largeSync) / median(small.map(callsPerObject));
  return Math.max(medianRate(small) / rateOf(largeSync), calls);
}

export const targets: Record<string, Target> = {
  floorRatio: { bound: ['at least', 0.6], of: (results) => rateOver('floor', results) },
  peerRatio: { bound: ['at least', 1.25], of: (results) => rateOver('peerTuned', results) },
  latencyP50Ms: { bound: ['at most', 150], of: (results) => latencyAt(0.5, results) },
  latencyP99Ms: { bound: ['at most', 500], of: (results) => latencyAt(0.99, results) },
  peerLatencyRatio: {
    bound: ['at most', 1.2],
    of: ({ latency }) => overPeer(latency, medianLatency),
  },
  fanOutReads: {
    bound: ['at most', 20],
    of: ({ fanOut }) => fanOut.outrigger && Math.max(...fanOut.outrigger.map(readsOf)),
  },
  fanOutRatio: {
    bound: ['at most', 0.7],
    of: ({ fanOut }) => overPeer(fanOut, (runs) => median(runs.map(({ seconds }) => seconds))),
  },
  ledgerCallsPerObject: {
    bound: ['at most', 2],
    of: ({ firstSync: { outrigger } }) =>
      outrigger &&
      median(outrigger.map(({ usage, objects }) => total(usage.aws, /^dynamodb/) / objects)),
  },
  churnInvocations: { bound: ['at most', 20], of: (results) => results.churnInvocations },
  neighbourRatio: {
    bound: ['at most', 5],
    of: ({ neighbours }) => ratio(median(neighbours.hungMs), median(neighbours.idleMs)),
  },
  burstReconciles: { bound: ['at most', 12], of: (results) => results.burstReconciles },
  restCallRatio: { bound: ['at most', 0.01], of: ({ rest }) => overPeer(rest, callsOf) },
  restWrites: {
    bound: ['at most', 0],
    of: ({ rest }) => rest.outrigger && total(rest.outrigger.usage.api, apiWrites),
  },
  busyLatencyRatio: {
    bound: ['at most', 3],
    of: ({ busy }) => busy && ratio(median(busy.busyMs), median(busy.idleMs)),
  },
  watcherMiB10k: { bound: ['at most', 100], of: (results) => watcherPeak(10_000, results) },
  watcherMiB100k: { bound: ['at most', 150], of: (results) => watcherPeak(100_000, results) },
  bundleKiB: { bound: ['at most', 900], of: ({ coldStart }) => coldStart.bundleKiB },
  importRatio: {
    bound: ['at most', 2],
    of: ({ coldStart }) => ratio(median(coldStart.importMs), median(coldStart.baselineMs)),
  },
  scaleRatio: { bound: ['at most', 1.3], of: scaleRatio },
  standaloneRatio: {
    bound: ['at least', 1.5],
    of: (results) => rateOver('peerTuned', results, 'standalone'),
  },
  standaloneLatencyRatio: {
    bound: ['at most', 1],
    of: ({ latency }) => overPeer(latency, medianLatency, 'standalone'),
  },
  standaloneMiB: { bound: ['at most', 200], of: (results) => results.standaloneMiB },
};

export function isMet({ bound: [side, limit] }: Target, figure: number): boolean {
  return side === 'at least' ? figure >= limit : figure <= limit;
}

/** What `--json` prints. */
export function figuresOf(results: Results): Record<string, number | null> {
  return Object.fromEntries(
    Object.entries(targets).map(([key, target]) => {
      const figure = target.of(results);
      return [key, figure === undefined ? null : rounded(figure)];
    }),
  );
}
