import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { frameOf, LiveView } from '../../../src/cli/fleet/live.ts';
import { rolloutLines } from '../../../src/cli/fleet/waves.ts';
import {
  hasGoneBackTo,
  lastGoodVersion,
  versionMeant,
} from '../../../src/tools/fleet/rollout/earlier-version.ts';
import { refuseStopped } from '../../../src/tools/fleet/rollout/rejected.ts';
import { isLatestStopped, traceOfRollout } from '../../../src/tools/fleet/rollout/waves.ts';

const now = Date.parse('2026-01-01T00:00:00Z');
const location = 'Vault/db';
const version = (name) => ({ revision: name, version: name });
const waves = [['dev'], ['east', 'west'], ['prod']].map((clusters) => ({
  ...{ clusters, bakeSeconds: 300, alarms: [] },
}));
const record = (more) => ({
  ...{ location, track: '', key: 'db', ...version('2'), state: 'Progressing', since: now },
  ...{ passed: ['dev'], stopped: [] },
  progress: {
    dev: { state: 'Passed', uncounted: ['CronJob shop/mail has no Pods'], uncountedTotal: 3 },
    east: { state: 'Baking', until: now + 95_000 },
  },
  ...more,
});
const traced = (more) =>
  traceOfRollout({ cell: 'c', rollout: record(more), waves, names: new Map() });
const cause = 'In east, Deployment shop/web is unavailable.';
const stop = { state: 'Stopped', cause, stopped: [{ revision: '2', cause }] };
const reader = (source, cluster = 'east') => ({
  ...{ object: { cluster }, follows: true },
  source: { location, ...source },
});

describe('a rollout', () => {
  const printed = (more) =>
    rolloutLines(traced(more), now).map((line) =>
      stripVTControlCharacters(line).replace(/ +/g, ' '),
    );

  test('is shown by wave and cluster, with what it waits for and who did not count', () => {
    expect(printed()).toEqual([
      '',
      'Version 2 of db is in wave 2 of 3. In east, the bake has not ended.',
      'WAVE STATE BAKE CLUSTER PROGRESS DETAIL',
      '1 Passed 5m dev Passed -',
      '2 Progressing 5m east Baking 1:35 left',
      '2 Progressing 5m west - -',
      '3 Pending 5m prod - -',
      'Not counted in dev: CronJob shop/mail has no Pods',
      'Not counted in dev: 2 more',
    ]);
  });

  test.each([
    [stop, `Version 2 of db was stopped in wave 2 of 3. ${cause}`, 'Stopped'],
    [{ isStalled: true, progress: {} }, 'has stalled in wave 2 of 3. east has not', 'Progressing'],
    [{ state: 'Completed', cause: 'It was pushed.' }, 'no wave. It was pushed.', 'Skipped'],
    [{ ...stop, revision: '', version: '~digest' }, 'The latest value of db was', 'Stopped'],
  ])('says how it has ended, or why it has not: %#', (more, text, state) => {
    expect([printed(more)[1], traced(more).waves[1].state]).toEqual([
      expect.stringContaining(text),
      state,
    ]);
  });

  test('that is stopped ends a wait, unless a reader has seen a newer version', () => {
    const waitingFor = (name) => [
      reader({ withheld: { reason: 'Delayed', waiting: version(name) } }),
    ];
    expect(isLatestStopped(record(stop), waitingFor('2'))).toBe(true);
    expect(isLatestStopped(record(stop), waitingFor('3'))).toBe(false);
    expect(isLatestStopped(record(), waitingFor('2'))).toBe(false);
  });

  test('of a value with no version keeps it from a push, until a reader has seen another', async () => {
    const rollouts = [record({ ...stop, revision: '' })];
    const told = (reason) => reader({ withheld: { reason, waiting: version('~other') } });
    await expect(refuseStopped({}, rollouts, [told('Stopped')])).rejects.toThrow(cause);
    await refuseStopped({}, rollouts, [told('Stopped'), told('Delayed')]);
  });
});

describe('on a terminal, progress', () => {
  const snapshot = (more) => ({
    goal: 'the latest version',
    readers: Object.entries({ dev: 1, east: 1, west: 0, prod: 0 }).map(([cluster, has]) => ({
      ...{ cluster, location, state: has ? 'Current' : 'Delayed' },
    })),
    isDone: ({ state }) => state === 'Current',
    rollouts: [traced(more)],
  });

  test('is drawn by wave and cluster, and the bake counts down', () => {
    expect(frameOf(snapshot(), { columns: 80, rows: 24 }, now + 30_000)).toEqual([
      '2 of 4 have the latest version.',
      'Version 2 of db is in wave 2 of 3. In east, the bake has not ended.',
      'Wave 1: Passed',
      '  dev   [##########] 1/1',
      'Wave 2: Progressing',
      '  east  [##########] 1/1  Baking  1:05 left',
      '  west  [..........] 0/1  Delayed',
      'Wave 3: Pending',
      '  prod  [..........] 0/1  Delayed',
    ]);
  });

  test('says how to learn why a reader is failing', () => {
    const readers = [{ cluster: 'east', location, state: 'Failing' }];
    expect(frameOf({ ...snapshot(), readers, rollouts: [] }, {}, now)).toEqual([
      '0 of 1 have the latest version.',
      'To see why a reader is failing, run: outrigger get --not-ready',
      '  east  [..........] 0/1  Failing',
    ]);
  });

  test("fits a small one, by leaving out first what is done, and keeps users' text as text", () => {
    expect(frameOf(snapshot({ key: '\x1b[2J\n' }), { columns: 30, rows: 6 }, now)).toEqual([
      '2 of 4 have the latest versi…',
      'Version 2 of \\u001b[2J\\u000a…',
      'Wave 2: Progressing',
      '  east  [##########] 1/1  Ba…',
      '… and 5 more',
    ]);
  });

  test('takes back each line that it has drawn', () => {
    const terminal = new PassThrough({ encoding: 'utf8' });
    const live = new LiveView(terminal);
    live.show(snapshot());
    live.show({ ...snapshot(), rollouts: [] });
    live.close();
    const [, ...afterEachMove] = terminal.read().split('\x1b[');
    expect(afterEachMove.filter((each) => /^\d+A/.test(each))).toEqual(['9A', '5A']);
  });
});

describe('a rollback', () => {
  /** `east:1>2` is a move, and `Stopped:2` an event of a version. */
  const past = (story, more) => ({
    events: story.split(' ').flatMap((step) => {
      const [who, from, to] = step.split(/[:>]/);
      if (!from) return [];
      return to
        ? { action: 'Arrived', clusters: [who], from: version(from), ...version(to) }
        : { action: who, clusters: [], ...version(from) };
    }),
    ...{ readers: [], barred: [], ...more },
  });
  const having = (...names) => ({ readers: names.map((name) => reader(version(name))) });

  test.each([
    ['the one before the latest', 'east:1>2 east:2>9', {}, '2'],
    ['none that no reader had', 'east:1>9', {}, '1'],
    ['none that is older but came late', 'east:1>2 east:2>3 east:3>9 west:1>2', {}, '3'],
    ['none that a late cluster has left', 'east:2>3 east:3>9 west:1>2', {}, '3'],
    ['none that was stopped', 'east:1>2 Stopped:2 east:2>9', {}, '1'],
    ['none that a hold has rejected', 'east:1>2 east:2>9', { barred: ['2'] }, '1'],
    ['one that was pushed after all', 'east:1>2 Stopped:2 Pushed:2 east:2>9', {}, '2'],
    ['where the last one went', 'east:1>2 east:2>3 RolledBack:3 east:3>1 east:1>9', {}, '1'],
    ['no deletion', 'east:1>missing east:missing>9', {}, '1'],
    ['what readers have, if the latest has reached none', '', having('7'), '7'],
    ["no straggler's version", '', having('1', '9'), undefined],
  ])('takes %s', (_, story, more, expected) => {
    expect(lastGoodVersion(version('9'), past(story, more))?.version).toBe(expected);
  });

  test('tells a store that was moved back by hand from readers that were rolled back', () => {
    expect(hasGoneBackTo(version('1'), past('east:1>2 east:2>1'))).toBe(true);
    expect(hasGoneBackTo(version('2'), past('east:1>2 RolledBack:2 east:2>1'))).toBe(false);
  });

  test('takes a version as it is shown or by a unique start, but no number for a longer one', () => {
    const meant = (typed) => versionMeant(typed, past('east:abc1>abd2 east:abd2>12'));
    const typed = ['abc', ' abd… ', 'uuid/abc1', '1', 'other'];
    expect(typed.map(meant)).toEqual(['abc1', 'abd2', 'abc1', '1', 'other']);
    expect(() => meant('ab')).toThrow('may be any of these');
    expect(() => meant(' ')).toThrow('Give --to a version');
  });
});
