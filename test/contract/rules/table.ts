import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.ts';

export default function table(open) {
  let rows, pk;
  beforeEach(() => {
    rows = open();
    pk = randomUUID();
  });
  const row = (sk, fields) => ({ pk, sk, ...fields });
  const keysOf = (found) => found.map(({ sk }) => sk);

  test('a write replaces the whole row, and leaves out what is undefined', async () => {
    await rows.write([row('a', { old: 1 }), row('b')]);
    const fields = { list: [{ empty: '', at: 1798200000000.5 }], none: [] };
    await rows.write([row('a', { ...fields, absent: undefined })], [row('b'), row('never')]);
    expect(Object.keys(await rows.get(row('a'))).sort()).toEqual(['list', 'none', 'pk', 'sk']);
    expect(await rows.get(row('a'))).toEqual(row('a', fields));
    expect(await rows.get(row('b'))).toBeUndefined();
  });

  test('more rows than one call holds are read together, and those that are missing left out', async () => {
    const all = Array.from({ length: 130 }, (_, n) => row(`r${n}`, { n }));
    await rows.write(all.slice(10));
    const found = await rows.getAll(all.map(({ sk }) => row(sk)));
    expect(found.sort((a, b) => a.n - b.n)).toEqual(all.slice(10));
  });

  test('a write that names a row twice is refused', async () => {
    await expect(rows.write([row('a'), row('a')])).rejects.toThrow('duplicates');
    await expect(rows.write([row('a')], [row('a')])).rejects.toThrow('duplicates');
    expect(await rows.get(row('a'))).toBeUndefined();
  });

  test('of many puts that expect no row, one holds', async () => {
    const put = (n) => rows.putIf(row('a', { n }), 'absent');
    const held = await Promise.all([0, 1, 2].map(put));
    expect(held.filter(Boolean)).toHaveLength(1);
    expect((await rows.get(row('a'))).n).toBe(held.indexOf(true));
  });

  test.each([
    ['putIf', { n: 2 }, (row) => row],
    ['deleteIf', {}, () => undefined],
  ])('%s needs a row that has the very value', async (method, fields, outcome) => {
    const attempt = (value, attribute = 'n') =>
      rows[method](row('a', fields), { attribute, value });
    expect(await attempt(1)).toBe(false);
    await rows.write([row('a', { n: 1 })]);
    expect([await attempt(0), await attempt('1'), await attempt(1, 'm')]).toEqual([
      false,
      false,
      false,
    ]);
    expect(await rows.get(row('a'))).toEqual(row('a', { n: 1 }));
    expect(await attempt(1)).toBe(true);
    expect(await rows.get(row('a'))).toEqual(outcome(row('a', fields)));
  });

  test('a query pages through one partition in order, also past a row that has gone', async () => {
    await rows.write([...['b', 'a#', 'a-', 'B'].map((sk) => row(sk)), { pk: `${pk}x`, sk: 'a' }]);
    const first = await rows.query(pk, { limit: 2 });
    await rows.write([], [row('a#')]);
    const second = await rows.query(pk, { limit: 3, cursor: first.cursor });
    expect([keysOf(first.rows), keysOf(second.rows)]).toEqual([
      ['B', 'a#'],
      ['a-', 'b'],
    ]);
    expect(second.cursor).toBeUndefined();
  });

  test('a full page has a cursor, even if nothing follows', async () => {
    await rows.write([row('a')]);
    const { cursor } = await rows.query(pk, { limit: 1 });
    expect(await rows.query(pk, { limit: 1, cursor })).toEqual({ rows: [] });
  });

  test("what is due is one cluster's, up to and at the time, earliest first", async () => {
    const timer = (sk, due, cluster = pk) => row(sk, { cluster, due });
    const others = [timer('e', 1, `${pk}x`), row('f', { cluster: pk })];
    await rows.write([timer('a', 100), timer('b', 20), timer('c', 101), timer('d', 3), ...others]);
    const expectDue = (limit, keys) =>
      eventually(async () => expect(keysOf(await rows.due(pk, 100, limit))).toEqual(keys));
    await expectDue(10, ['d', 'b', 'a']);
    await expectDue(2, ['d', 'b']);
    await rows.write([timer('d', 200)], [row('b')]);
    await expectDue(10, ['a']);
  });
}
