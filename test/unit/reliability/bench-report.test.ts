import { expect, test } from '@jest/globals';
import { tablesOf } from '../../../bench/report/tables.ts';
import { figuresOf } from '../../../bench/report/targets.ts';

const usage = (aws = {}, api = {}) => ({ aws, api, cpuSeconds: {} });
const reads = (count) => usage({ 'secretsmanager:GetSecretValue': count });
const syncs = (...times) =>
  times.map((seconds) => ({ objects: 1000, seconds, usage: reads(1000) }));

const quick = {
  machine: 'a machine',
  coldStart: { bundleKiB: 700, importMs: [90, 150, 120], baselineKiB: 300, baselineMs: [100] },
  firstSync: { floor: syncs(5), outrigger: syncs(40, 10, 8) },
  latency: {
    outrigger: [
      [10, 20],
      [30, 400],
    ],
  },
  fanOut: { outrigger: [4, 9, 5].map((count) => ({ seconds: 1, usage: reads(count) })) },
  rest: {
    outrigger: {
      intervals: 2,
      usage: usage({ 'sts:AssumeRole': 4, 'sqs:ReceiveMessage': 9 }, { 'GET a': 5, 'APPLY a': 1 }),
    },
  },
  neighbours: { idleMs: [40], hungMs: [50, 60, 4000], rsaMs: [70] },
  ...{ churnInvocations: 4, burstReconciles: 11, distant: {} },
  watcher: [{ objects: 10_000, watchingMiB: 90, listingMiB: [80, 95] }],
};

test('what a run has not measured is null', () => {
  expect(figuresOf(quick)).toEqual({
    ...{ floorRatio: 0.5, latencyP50Ms: 20, latencyP99Ms: 400, fanOutReads: 9, restWrites: 1 },
    ...{ watcherMiB10k: 95, bundleKiB: 700, importRatio: 1.2 },
    ...{ ledgerCallsPerObject: 0, churnInvocations: 4, neighbourRatio: 1.5, burstReconciles: 11 },
    ...{ fanOutRatio: null, peerRatio: null, peerLatencyRatio: null, restCallRatio: null },
    ...{ busyLatencyRatio: null, watcherMiB100k: null, scaleRatio: null },
    ...{ standaloneRatio: null, standaloneLatencyRatio: null, standaloneMiB: null },
  });
});

test('a ratio is to the better of the peer, and the scale is the worse of time and calls', () => {
  const resting = (count) => ({ intervals: 2, usage: reads(count) });
  const figures = figuresOf({
    ...quick,
    firstSync: {
      ...quick.firstSync,
      peerTuned: syncs(20),
      peerDefault: syncs(80),
      standalone: syncs(5),
    },
    latency: { ...quick.latency, peerTuned: [[40]], peerDefault: [[10]], standalone: [[5]] },
    fanOut: { ...quick.fanOut, peerTuned: syncs(4), peerDefault: syncs(2) },
    rest: { ...quick.rest, peerTuned: resting(2000), peerDefault: resting(400) },
    largeSync: { objects: 10_000, seconds: 110, usage: reads(15_000) },
  });
  expect(figures).toMatchObject({
    ...{
      peerRatio: 2,
      peerLatencyRatio: 2,
      restCallRatio: 0.01,
      scaleRatio: 1.5,
      fanOutRatio: 0.5,
      standaloneRatio: 4,
      standaloneLatencyRatio: 0.5,
    },
  });
});

test('the report gives the spread, and says which targets are missed', () => {
  const { firstSync, targets } = tablesOf(quick);
  expect(firstSync).toMatch(/Outrigger +\| 100 \(25 to 125\)/);
  expect(targets).toMatch(/`floorRatio` +\| 0.5 +\| at least 0.6 +\| \*\*no\*\*/);
  expect(targets).toMatch(/`bundleKiB` +\| 700 +\| at most 900 +\| yes/);
});
