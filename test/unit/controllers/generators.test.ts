import { describe, expect, test } from '@jest/globals';
import { failureOf, generator, syncOnce } from '../../support/memory-sync.ts';

const use = (kind, more) => ({ sourceRef: { generatorRef: { kind, name: 'g' } }, ...more });
const generate = async (spec) =>
  (
    await syncOnce(
      { dataFrom: [use('Password')] },
      {},
      { objects: [generator('Password', 'g', spec)] },
    )
  ).data;
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

describe('a password', () => {
  test('is by default 24 different characters, a quarter digits and a quarter symbols', async () => {
    const { password } = await generate({});
    const counts = [/\d/g, /[a-z]/gi, /[^a-z\d]/gi].map((pattern) => count(password, pattern));
    expect([new Set(password).size, ...counts]).toEqual([24, 6, 12, 6]);
  });

  test('has the length and the characters that are asked for', async () => {
    const spec = {
      length: 60,
      digits: 20,
      symbols: 5,
      symbolCharacters: '€',
      noUpper: true,
      allowRepeat: true,
    };
    const { password } = await generate(spec);
    expect([/\d/g, /€/g, /[a-z]/g].map((pattern) => count(password, pattern))).toEqual([20, 5, 35]);
  });

  test('has its digits anywhere', async () => {
    const secretKeys = Array.from({ length: 100 }, (_, index) => `k${index}`);
    const passwords = Object.values(
      await generate({ length: 3, digits: 1, symbols: 0, secretKeys }),
    );
    expect(new Set(passwords.map((each) => each.search(/\d/)))).toEqual(new Set([0, 1, 2]));
  });

  test.each([
    ['hex', '3f3f3f3f'],
    ['base64', 'Pz8/Pw=='],
    ['base64url', 'Pz8_Pw=='],
    ['base32', 'H47T6PY='],
  ])('can be encoded in %s', async (encoding, password) => {
    const spec = { length: 4, digits: 0, symbols: 4, symbolCharacters: '?', allowRepeat: true };
    expect(await generate({ ...spec, encoding })).toEqual({ password });
  });

  test.each([
    [{ length: 4, digits: 3, symbols: 3 }, 'do not fit'],
    [{ length: 64 }, 'not 16 different digits. By default, spec.digits is a quarter'],
  ])('cannot be %j', async (spec, cause) => {
    const { reason, message } = await failureOf(generate(spec));
    expect([reason, message]).toEqual(['InvalidGenerator', expect.stringContaining(cause)]);
  });
});

test('two entries that name one generator get a value each', async () => {
  const rewrite = [{ regexp: { source: 'uuid', target: 'other' } }];
  const dataFrom = [use('UUID'), use('UUID', { rewrite })];
  const { data } = await syncOnce({ dataFrom }, {}, { objects: [generator('UUID', 'g')] });
  expect(data.uuid).toMatch(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
  expect(data.other).toHaveLength(36);
  expect(data.other).not.toBe(data.uuid);
});

describe('a value that was made on a Monday at noon, with a written interval of an hour,', () => {
  const monday = Date.parse('2026-01-05T12:00:00Z');
  const windows = (kind, schedule, duration) => ({
    syncWindows: { kind, windows: [{ schedule, duration }] },
  });
  const edit = { annotations: { 'force-sync': '1' } };

  /** The later reconcile finds the companion, but no target and no status, as after a crash. */
  async function later(spec, minutes, metadata) {
    const pass = (now, more, ...kept) =>
      syncOnce(
        { dataFrom: [use('UUID')], refreshInterval: '1h', ...spec },
        {},
        { now, metadata: more, objects: [generator('UUID', 'g'), ...kept] },
      );
    const first = await pass(monday);
    const second = await pass(monday + minutes * 60_000, metadata, first.children[0]);
    return [
      second.data.uuid === first.data.uuid ? 'kept' : 'new',
      second.after && second.after / 60,
    ];
  }

  test.each([
    ['is kept until the hour is up', {}, 59, undefined, ['kept', 1]],
    [
      'is kept for ever if the interval is the default',
      { refreshInterval: undefined },
      1e6,
      undefined,
      ['kept', undefined],
    ],
    [
      "is kept if it is ESO's default",
      { refreshInterval: '1h0m0s' },
      1e6,
      undefined,
      ['kept', undefined],
    ],
    ['is kept when a label changes', {}, 1, { labels: { chart: 'v2' } }, ['kept', 59]],
    ['is kept when an annotation does', {}, 1, { annotations: { note: 'x' } }, ['kept', 59]],
    [
      'is kept when a label changes under OnChange',
      { refreshPolicy: 'OnChange' },
      1,
      { labels: { chart: 'v2' } },
      ['kept', undefined],
    ],
    ['is new after it', {}, 60, undefined, ['new', 60]],
    [
      'is kept when an immutable target is made anew',
      { target: { immutable: true } },
      999,
      undefined,
      ['kept', undefined],
    ],
    ['is new when a sync is forced', {}, 1, edit, ['new', 60]],
    ['is kept under OnChange', { refreshPolicy: 'OnChange' }, 999, undefined, ['kept', undefined]],
    [
      'is new when a sync is forced under OnChange',
      { refreshPolicy: 'OnChange' },
      1,
      edit,
      ['new', undefined],
    ],
    ['is kept under CreatedOnce', { refreshPolicy: 'CreatedOnce' }, 999, edit, ['kept', undefined]],
    [
      'is kept if the interval is 0 instead',
      { refreshInterval: '0' },
      999,
      edit,
      ['kept', undefined],
    ],
    [
      'waits for a window to open',
      windows('allow', '0 22 * * 1-5', '1h'),
      120,
      undefined,
      ['kept', 480],
    ],
    ['is new once it has', windows('allow', '0 22 * * 1-5', '1h'), 600, undefined, ['new', 60]],
    [
      'waits again once it has closed',
      windows('allow', '@midnight', '30m'),
      750,
      undefined,
      ['kept', 1410],
    ],
    [
      'waits for a denying window to close',
      windows('deny', '0 9 * * MON', '8h'),
      120,
      undefined,
      ['kept', 180],
    ],
    ['is new outside it', windows('deny', '0 9 * * MON', '8h'), 300, undefined, ['new', 60]],
    [
      'is new in it when a sync is forced',
      windows('deny', '0 9 * * MON', '8h'),
      1,
      edit,
      ['new', 299],
    ],
    [
      'waits for ever for a day that never comes',
      windows('allow', '0 0 31 2 *', '1h'),
      999,
      undefined,
      ['kept', undefined],
    ],
  ])('%s', async (_, ...[spec, minutes, metadata, expected]) => {
    expect(await later(spec, minutes, metadata)).toEqual(expected);
  });

  test('is not made by a schedule that is none', async () => {
    const { reason, message } = await failureOf(later(windows('allow', '61 * * * *', '1h'), 0));
    expect([reason, message]).toEqual(['InvalidSpec', expect.stringContaining('windows[0]')]);
  });
});
