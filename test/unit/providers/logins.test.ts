import { expect, test } from '@jest/globals';
import { Logins } from '../../../src/providers/logins.ts';

test('a login is shared and reused until shortly before it expires, and a failed one is not kept', async () => {
  const clock = { seconds: 1, now: () => clock.seconds * 1000 };
  const logins = new Logins(clock);
  let count = 0;
  const get = async (id = 'a') =>
    (await logins.get(id, async () => ({ value: { n: ++count }, seconds: 100 }))).n;

  await expect(logins.get('a', () => Promise.reject(new Error('denied')))).rejects.toThrow(
    'denied',
  );
  expect(await Promise.all([get(), get(), get('b')])).toEqual([1, 1, 2]);
  clock.seconds += 89;
  expect(await get()).toBe(1);
  clock.seconds += 2;
  expect(await get()).toBe(3);
});
