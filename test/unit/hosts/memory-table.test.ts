import { expect, test } from '@jest/globals';
import { MemoryTable } from '../../../src/hosts/memory/table.ts';

test('a table that is large enough to pack its rows gives each back whole, and still finds what is due or has expired', async () => {
  const rows = Array.from({ length: 3000 }, (_, n) => ({
    pk: 'p',
    sk: String(n).padStart(4, '0'),
    v: 1,
    text: `"ü😀\0${n}`.repeat(n % 500 === 0 ? 5000 : 1),
    ...(n % 2 === 0 && { expires: 1 }),
    ...(n % 1000 === 999 && { cluster: 'east', due: n }),
  }));
  const table = new MemoryTable();
  await table.write(rows);
  expect((await table.query('p')).rows).toEqual(rows);
  expect(await table.due('east', 2999, 10)).toEqual([rows[999], rows[1999], rows[2999]]);

  table.expire(2000);
  expect((await table.query('p')).rows).toEqual(rows.filter(({ expires }) => !expires));
});
