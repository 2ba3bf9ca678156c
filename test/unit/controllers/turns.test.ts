import { expect, test } from '@jest/globals';
import { Turns } from '../../../src/controllers/external/turns.ts';

function oneProcess() {
  const clock = { time: 0, now: () => clock.time };
  const turns = new Turns(clock);
  /** Returns the seconds for which it was put off, if it was. */
  const work = (turn, ms) =>
    turn(async () => void (clock.time += ms)).catch(({ seconds }) => seconds);
  return { clock, turns, work };
}

test('a namespace rests for as long as its template took, and its objects come back one by one', async () => {
  const { clock, turns, work } = oneProcess();
  const batch = [1, 2, 3].map(() => work(turns.of('east/a'), 1000));
  expect(await Promise.all(batch)).toEqual([undefined, 1, 3]);
  clock.time += 1000;
  expect(await work(turns.of('east/a'), 1000)).toBeUndefined();
});

test('no other namespace waits, nor a reconcile that has done heavy work already', async () => {
  const { turns, work } = oneProcess();
  const heavy = turns.of('east/a');
  await work(heavy, 1000);
  expect([await work(turns.of('west/a'), 1), await work(heavy, 1000)]).toEqual([
    undefined,
    undefined,
  ]);
});

test('light templates are never put off, and none waits for more than 15 s', async () => {
  const { turns, work } = oneProcess();
  const many = (ms) => Promise.all(Array.from({ length: 100 }, () => work(turns.of('east/a'), ms)));
  expect(new Set(await many(20))).toEqual(new Set([undefined]));
  expect(Math.max(...(await many(2000)).filter(Boolean))).toBeLessThanOrEqual(15);
});
